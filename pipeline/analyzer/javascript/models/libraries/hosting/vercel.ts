// Vercel's mcp-handler makes a server for each request, and hands it to the package's function.
import { defer, unknown } from "passport:host";
import { StreamableHTTPServerTransport } from "../mcp-sdk/transports.ts";
import type { Dynamic, Fields } from "../shared/values.ts";
import { chosenRelease, release } from "../shared/versions.ts";

const DEFAULT_INFO = { name: "mcp-typescript server on vercel", version: "0.1.0" };

export function createMcpHandler(fill: Dynamic, options: Fields = {}): Dynamic {
  const transport = new StreamableHTTPServerTransport();
  defer(async () => {
    const { McpServer } =
      chosenRelease("mcp-handler") >= release(2)
        ? await import("../mcp-sdk/v2/index.ts")
        : await import("../mcp-sdk/v1/mcp.ts");
    const server = new McpServer(options.serverInfo ?? DEFAULT_INFO, options);
    await fill(server);
    await server.connect(transport);
  });
  return async () => unknown("run_time_input", "an HTTP response");
}

export function withMcpAuth(handler: Dynamic): Dynamic {
  return handler;
}

export { withMcpAuth as experimental_withMcpAuth };
