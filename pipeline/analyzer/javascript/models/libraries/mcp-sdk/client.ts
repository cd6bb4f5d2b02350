// An MCP client inside a package. What it learns comes from another server at run time.
import { isUnknown, noteClient, unknown } from "passport:host";
import type { Dynamic } from "../shared/values.ts";
import { Protocol } from "./server.ts";
import { InMemoryTransport, Transport } from "./transports.ts";

function fromServer(): Dynamic {
  return unknown("run_time_input", "the answer of another MCP server");
}

export class Client extends Protocol {
  async connect(transport: Dynamic): Promise<void> {
    this._transport = transport;
    if (isUnknown(transport) || !(transport instanceof InMemoryTransport)) noteClient();
  }

  registerCapabilities(): void {}
  getServerCapabilities(): Dynamic {
    return fromServer();
  }
  getServerVersion(): Dynamic {
    return fromServer();
  }
  getInstructions(): Dynamic {
    return fromServer();
  }
  override async request(): Promise<Dynamic> {
    return fromServer();
  }
  async ping(): Promise<Dynamic> {
    return fromServer();
  }
  async listTools(): Promise<Dynamic> {
    return fromServer();
  }
  async listPrompts(): Promise<Dynamic> {
    return fromServer();
  }
  async listResources(): Promise<Dynamic> {
    return fromServer();
  }
  async listResourceTemplates(): Promise<Dynamic> {
    return fromServer();
  }
  async callTool(): Promise<Dynamic> {
    return fromServer();
  }
  async getPrompt(): Promise<Dynamic> {
    return fromServer();
  }
  async readResource(): Promise<Dynamic> {
    return fromServer();
  }
  async setLoggingLevel(): Promise<Dynamic> {
    return fromServer();
  }
}

/** A bridge starts the transport itself and copies messages, without a `Client`. */
class ClientTransport extends Transport {
  override async start(): Promise<void> {
    noteClient();
  }
}

export {
  ClientTransport as SSEClientTransport,
  ClientTransport as StdioClientTransport,
  ClientTransport as StreamableHTTPClientTransport,
  ClientTransport as WebSocketClientTransport,
};
