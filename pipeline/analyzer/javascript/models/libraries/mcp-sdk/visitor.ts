// Plays the client: one without capabilities, which shakes hands and asks for the lists.
import { hearClient } from "../../runtime/drivers/client.ts";
import { standardInput, standardOutput } from "../../runtime/node/stdio.ts";
import { attempt, isUnknown, unknown } from "passport:host";
import type { Dynamic, Fields } from "../shared/values.ts";
import { LATEST_PROTOCOL_VERSION } from "./constants.ts";
import { Transport } from "./transports.ts";
import type { Server } from "./server.ts";

const MAX_PAGES = 200;

const LIST_METHODS: Record<string, string> = {
  tools: "tools/list",
  prompts: "prompts/list",
  resources: "resources/list",
  resourceTemplates: "resources/templates/list",
};

export class Visitor {
  declare server: Server;
  declare greeting?: Fields;
  lastId = 0;

  constructor(server: Server) {
    this.server = server;
  }

  info(): Dynamic {
    const { serverInfo, instructions } = this.greeting ?? this.server._greeting();
    return { serverInfo, instructions };
  }

  async list(kind: string): Promise<Dynamic> {
    const { capabilities } = this.greeting ?? (await this.shakeHands());
    const method = LIST_METHODS[kind];
    if (kind !== "tools" && !isUnknown(capabilities) && !capabilities?.[method.split("/")[0]])
      return undefined;
    let items: Dynamic;
    let params: Fields = {};
    for (let pages = 0; pages < MAX_PAGES; pages += 1) {
      const page = await this.ask(method, params);
      if (!isUnknown(page) && page === undefined) return items;
      items = pages === 0 ? page[kind] : [...items, ...page[kind]];
      if (isUnknown(items)) return items;
      if (isUnknown(page.nextCursor)) return [...items, page.nextCursor];
      if (!page.nextCursor) return items;
      params = { cursor: page.nextCursor };
    }
    return [...items, unknown("limit", `${method} has more than ${MAX_PAGES} pages`)];
  }

  call(name: string, given: object): Dynamic {
    const params = { name, arguments: given };
    return this.server._answer({ jsonrpc: "2.0", id: 0, method: "tools/call", params });
  }

  hearClient(): void {
    hearClient(this.server);
    // The package may listen in on the streams that the real SDK uses.
    const message = unknown("run_time_input", "depends on the client");
    attempt(() => standardInput.emit("data", message));
    attempt(() => standardOutput.write(message));
  }

  async shakeHands(): Promise<Fields> {
    const clientInfo = { name: "mcp-passport", version: "1" };
    const answer = await this.ask("initialize", {
      protocolVersion: LATEST_PROTOCOL_VERSION,
      capabilities: {},
      clientInfo,
    });
    const greeting = isUnknown(answer) || answer === undefined ? this.server._greeting() : answer;
    this.greeting = greeting;
    // A client does not wait for this, and a failure in it does not stop the server.
    this.server
      ._notify({ jsonrpc: "2.0", method: "notifications/initialized" })
      .catch(() => undefined);
    return greeting;
  }

  /** Goes through the transport where it can: some servers rewrite their lists there. */
  async ask(method: string, params: Fields): Promise<Dynamic> {
    const server = this.server;
    const request = { jsonrpc: "2.0", id: (this.lastId += 1), method, params };
    const transport = server.transport;
    const isRewired =
      !isUnknown(transport) &&
      transport instanceof Transport &&
      transport.send !== Transport.prototype.send;
    if (!isRewired) return server._answer(request);
    transport._reply = undefined;
    server._pending = undefined;
    await transport.onmessage?.(request, {});
    const result = await (server._pending ?? server._answer(request));
    return (transport._reply as Dynamic)?.result ?? result;
  }
}
