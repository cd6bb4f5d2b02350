import { noteTransport } from "passport:host";
import type { Dynamic } from "../shared/values.ts";

export class Transport {
  declare onmessage?: (message: Dynamic, extra?: Dynamic) => void;
  declare onclose?: () => void;
  declare onerror?: (error: Error) => void;
  /** The transport's name in a passport. */
  declare _kind?: string;
  /** The last reply that reached the wire, after whatever a server wraps around `send`. */
  declare _reply?: Dynamic;

  async start(): Promise<void> {}
  async close(): Promise<void> {}

  async send(message: Dynamic): Promise<void> {
    if (message.result !== undefined) this._reply = message;
  }
}

class Listening extends Transport {
  constructor(kind: string) {
    super();
    this._kind = kind;
    noteTransport(kind);
  }
}

export class StdioServerTransport extends Listening {
  constructor() {
    super("stdio");
  }
}

export class SSEServerTransport extends Listening {
  sessionId = "session";

  constructor() {
    super("sse");
  }
  async handlePostMessage(): Promise<void> {}
  async handleMessage(): Promise<void> {}
}

export class StreamableHTTPServerTransport extends Listening {
  constructor() {
    super("streamable-http");
  }
  async handleRequest(): Promise<void> {}
}

export class InMemoryTransport extends Transport {
  static createLinkedPair(): InMemoryTransport[] {
    return [new InMemoryTransport(), new InMemoryTransport()];
  }
}

export {
  StreamableHTTPServerTransport as NodeStreamableHTTPServerTransport,
  StreamableHTTPServerTransport as WebStandardStreamableHTTPServerTransport,
};
