import { completable } from "@modelcontextprotocol/sdk/server/completable.js";
import { McpServer, ResourceTemplate } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server = new McpServer({ name: "sdk-1-early", version: "1.0.0" }, { instructions: "Be brief." });
const handler = async () => ({ content: [] });
const city = completable(z.string().describe("A city"), () => []);

server.tool("bare", handler);
server.tool("empty", "An empty shape", {}, handler);
server.tool("shaped", { n: z.string().pipe(z.coerce.number()), tags: z.string().describe("A tag").array(), city }, handler);
server.tool("whole_object", z.object({ lost: z.string() }).shape, handler);
server.registerTool?.("registered", {
  title: "Not listed yet",
  inputSchema: { a: z.string() },
  outputSchema: { b: z.number() },
  annotations: { destructiveHint: false },
  _meta: { a: 1 },
}, handler);
server.prompt("asked", "With arguments", { city, tone: z.string().optional() }, handler);
server.resource("note", new ResourceTemplate("notes://{id}", { list: undefined }), { description: "By id" }, handler);

server.connect(new StdioServerTransport());
