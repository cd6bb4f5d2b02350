// Cloudflare's Agents SDK. The platform makes an agent for a session, and calls its `init`.
import { defer, partOf, unknown } from "passport:host";
import { SSEServerTransport, StreamableHTTPServerTransport } from "../mcp-sdk/transports.ts";
import { isKnown, type Dynamic, type Fields } from "../shared/values.ts";

function fromPlatform(what: string): Dynamic {
  return unknown("run_time_input", `depends on ${what}`);
}

function handlerFor(makeServer: () => Dynamic, transport: Dynamic): Dynamic {
  defer(async () => (await makeServer()).connect(transport));
  const fetch = async (): Promise<Dynamic> => fromPlatform("an HTTP request");
  return Object.assign(fetch, { fetch });
}

export class McpAgent {
  [field: string]: Dynamic;

  constructor() {
    this.env = unknown("configuration", "depends on the worker's variables");
    this.ctx = fromPlatform("the worker's storage");
    this.props = fromPlatform("who has signed in");
    this.state = fromPlatform("the session's state");
  }

  setState(): void {}

  static serve(_path: unknown, options: Fields = {}): Dynamic {
    const start = async (): Promise<Dynamic> => {
      const agent = new this();
      await agent.init();
      return agent.server;
    };
    const isSse = options.transport === "sse";
    const transport = isSse ? new SSEServerTransport() : new StreamableHTTPServerTransport();
    return handlerFor(start, transport);
  }

  static serveSSE(path: unknown): Dynamic {
    return this.serve(path, { transport: "sse" });
  }

  static mount(path: unknown): Dynamic {
    return this.serveSSE(path);
  }
}
partOf(McpAgent.prototype, "agents/mcp.McpAgent()");

export function createMcpHandler(source: Dynamic): Dynamic {
  const makeServer = (): Dynamic =>
    isKnown(source, "function") ? source(fromPlatform("an HTTP request")) : source;
  return handlerFor(makeServer, new StreamableHTTPServerTransport());
}

export {
  createMcpHandler as createLegacyMcpHandler,
  createMcpHandler as experimental_createMcpHandler,
};
