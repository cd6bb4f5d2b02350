import { unknownText } from "passport:host";
import type { Callback, Dynamic } from "../types.ts";
import { EventEmitter } from "./events.ts";

class Interface extends EventEmitter {
  declare _input: Dynamic;

  constructor(input: Dynamic) {
    super();
    this._input = input;
  }

  override on(name: unknown, listener: Callback): this {
    if (name === "line") this._input.on("data", (chunk: Dynamic) => listener(`${chunk}`.trimEnd()));
    return this;
  }

  [Symbol.asyncIterator](): Iterable<string> {
    return [...this._input[Symbol.asyncIterator]()].map((chunk) => `${chunk}`.trimEnd()).values();
  }

  question(): string {
    return unknownText("run_time_input", "is typed by the user");
  }

  close(): void {}
}

export function createInterface(options: Dynamic): Interface {
  return new Interface(options.input ?? options);
}
