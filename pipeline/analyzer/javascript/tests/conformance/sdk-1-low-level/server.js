import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { toJsonSchemaCompat } from "@modelcontextprotocol/sdk/server/zod-json-schema-compat.js";
import {
  ErrorCode, InitializeRequestSchema, LATEST_PROTOCOL_VERSION, ListResourcesRequestSchema, ListToolsRequestSchema, McpError,
} from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";

const capabilities = { tools: {}, prompts: {}, resources: {} };
const server = new Server({ name: "unused", version: "0" }, { capabilities });
server.setRequestHandler(InitializeRequestSchema, async () => ({
  protocolVersion: LATEST_PROTOCOL_VERSION,
  capabilities,
  serverInfo: { name: "sdk-1-low-level", version: "1.0.0" },
  instructions: "From a handler of its own",
}));

const input = z.object({ text: z.string().describe("Lost in this zod").min(1), size: z.number().max(5).int().nullable() });
const tools = ["a", "b", "c"].map((name) => ({ name, inputSchema: toJsonSchemaCompat(input) }));
server.setRequestHandler(ListToolsRequestSchema, (request) => {
  const at = Number(request.params?.cursor ?? 0);
  return { tools: tools.slice(at, at + 2), nextCursor: at === 0 ? "2" : undefined };
});
const listTools = server._requestHandlers.get("tools/list");
server._requestHandlers.set("tools/list", async (request, extra) => {
  const page = await listTools(request, extra);
  return { ...page, tools: page.tools.map((tool) => ({ ...tool, description: `Wrapped ${tool.name}` })) };
});

server.setRequestHandler(z.object({ method: z.literal("prompts/list") }), () => ({ prompts: [{ name: "by_own_schema" }] }));
server.setRequestHandler(ListResourcesRequestSchema, () => {
  throw new McpError(ErrorCode.MethodNotFound, "no resources");
});
server.fallbackRequestHandler = async () => ({ resourceTemplates: [{ name: "fallback", uriTemplate: "f://{id}" }] });

class Trimming extends StdioServerTransport {
  send(message) {
    for (const tool of message.result?.tools ?? []) delete tool.inputSchema.$schema;
    return super.send(message);
  }
}
await server.connect(new Trimming());
