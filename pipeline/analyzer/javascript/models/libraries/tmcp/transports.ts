import { defer, unknown } from "passport:host";
import { StdioServerTransport, StreamableHTTPServerTransport } from "../mcp-sdk/transports.ts";
import type { Dynamic } from "../shared/values.ts";
import type { McpServer } from "./index.ts";

export class StdioTransport {
  declare _owner: McpServer;

  constructor(owner: McpServer) {
    this._owner = owner;
  }

  listen(): void {
    void this._owner._server.connect(new StdioServerTransport());
  }
}

export class HttpTransport {
  constructor(owner: McpServer) {
    const transport = new StreamableHTTPServerTransport();
    defer(() => owner._server.connect(transport));
  }

  async respond(): Promise<Dynamic> {
    return unknown("run_time_input", "an HTTP response");
  }
}
