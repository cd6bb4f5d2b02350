// Standard input and output, through which a hand-written server is asked for its lists.
import {
  currentTask,
  isCalling,
  isUnknown,
  listen,
  scriptedCall,
  synchronized,
} from "passport:host";
import type { Callback, Dynamic } from "../types.ts";
import { Buffer } from "./buffer.ts";
import { EventEmitter } from "./events.ts";

/** What a client would send. A loop over the input is given all of it at once. */
export const requests = [
  {
    jsonrpc: "2.0",
    id: 1,
    method: "initialize",
    params: {
      protocolVersion: "2025-06-18",
      capabilities: {},
      clientInfo: { name: "mcp-passport", version: "1.0.0" },
    },
  },
  { jsonrpc: "2.0", method: "notifications/initialized" },
  { jsonrpc: "2.0", id: 2, method: "tools/list", params: {} },
  { jsonrpc: "2.0", id: 3, method: "prompts/list", params: {} },
  { jsonrpc: "2.0", id: 4, method: "resources/list", params: {} },
  { jsonrpc: "2.0", id: 5, method: "resources/templates/list", params: {} },
];

/** The lines that a loop over the input is given. */
export function script(): string[] {
  const lines = requests.map((message) => JSON.stringify(message));
  const call = scriptedCall();
  return call === undefined ? lines : [lines[0], lines[1], call];
}

/** These outlive any branch, like the process's real streams. */
export const traffic = synchronized({
  isRead: false,
  isConsumed: false,
  written: synchronized([] as { text: Dynamic; task: unknown }[]),
});

class Input extends EventEmitter {
  fd = 0;
  readable = true;
  _decodes = false;
  _unread: Dynamic = null;

  override on(name: unknown, listener: Callback): this {
    if (name === "data" || name === "readable") {
      traffic.isRead = true;
      listen();
    }
    return super.on(name, listener);
  }

  setEncoding(): this {
    this._decodes = true;
    return this;
  }

  resume(): this {
    return this;
  }
  pause(): this {
    return this;
  }
  ref(): this {
    return this;
  }
  unref(): this {
    return this;
  }

  read(): Dynamic {
    const chunk = this._unread;
    this._unread = null;
    return chunk;
  }

  _chunk(text: string): Dynamic {
    const line = `${text}\n`;
    return this._decodes ? line : Buffer.from(line);
  }

  _receive(message: object): void {
    this._unread = this._chunk(JSON.stringify(message));
    this.emit("data", this._unread);
    this.emit("readable");
  }

  [Symbol.asyncIterator](): Iterable<Dynamic> {
    traffic.isRead = traffic.isConsumed = true;
    listen();
    return script()
      .map((line) => this._chunk(line))
      .values();
  }
}

class Output extends EventEmitter {
  declare fd: number;
  writable = true;

  constructor(fd: number) {
    super();
    this.fd = fd;
  }

  write(chunk: Dynamic, ...more: Dynamic[]): boolean {
    if (this.fd === 1 && !isCalling() && traffic.isRead)
      traffic.written.push({
        text: !isUnknown(chunk) && chunk instanceof Buffer ? chunk.toString() : chunk,
        task: currentTask(),
      });
    for (const done of more) if (typeof done === "function") done();
    return true;
  }
}

export const standardInput = new Input();
export const standardOutput = new Output(1);
export const standardError = new Output(2);
