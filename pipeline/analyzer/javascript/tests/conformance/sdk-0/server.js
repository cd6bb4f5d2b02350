import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { ListPromptsRequestSchema, ListResourcesRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const capabilities = { tools: {}, prompts: {}, resources: {} };
const server = new Server({ name: "sdk-0", version: "1.0.0" }, { capabilities, instructions: "Not sent yet" });

server.setRequestHandler(ListToolsRequestSchema, async () => ({
  tools: [{ name: "echo", description: "Says it back", inputSchema: { type: "object", properties: { text: { type: "string" } } } }],
}));
server.setRequestHandler(ListPromptsRequestSchema, () => ({ prompts: [{ name: "greet", arguments: [{ name: "who", required: true }] }] }));
server.setRequestHandler(ListResourcesRequestSchema, () => ({ resources: [{ uri: "notes://all", name: "notes" }] }));
server.connect(new StdioServerTransport()).catch(() => process.exit(1));
