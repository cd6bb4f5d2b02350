import type { Dynamic } from "../../shared/values.ts";
import { Server as AnyServer } from "../server.ts";
import { since } from "./edition.ts";

export class Server extends AnyServer {
  constructor(serverInfo: Dynamic, options?: Dynamic) {
    super(serverInfo, options);
    if (!since(2)) this._instructions = undefined;
  }
}
