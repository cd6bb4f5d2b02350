import { completable } from "@modelcontextprotocol/sdk/server/completable.js";
import { McpServer, ResourceTemplate } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

class CountingServer extends McpServer {
  count = 0;

  registerTool(name, config, handler) {
    this.count += 1;
    return super.registerTool(`n${this.count}_${name}`, config, handler);
  }
}

const server = new CountingServer({ name: "sdk-1", version: "1.0.0", title: "First" }, { instructions: "Read before writing." });
const handler = async () => ({ content: [] });
const text = { text: z.string().describe("Some text") };
const hints = { title: "Hinted", readOnlyHint: true };

server.tool("bare", handler);
server.tool("described", "Only a description", handler);
server.tool("shaped", text, handler);
server.tool("empty", "An empty shape", {}, handler);
server.tool("hinted", "Only hints", hints, handler);
server.tool("everything", "All of it", text, hints, handler);
server.tool("empty_hints", text, {}, handler);
server.tool("2", "Numeric names come first", handler);

const piped = { n: z.string().pipe(z.coerce.number()) };
server.registerTool("full", { title: "Full", description: "d", inputSchema: piped, outputSchema: piped, annotations: hints, _meta: { a: 1 } }, handler);
server.registerTool("whole", { inputSchema: z.object(text).strict().describe("An object") }, handler);
server.registerTool("refined", { inputSchema: z.object(text).refine(() => true) }, handler);
server.registerTool("union", { inputSchema: z.union([z.object(text), z.object({})]), outputSchema: z.string() }, handler);
server.experimental?.tasks.registerToolTask("task", { inputSchema: text, execution: { taskSupport: "optional" } }, { createTask: handler });

server.tool("disabled", handler).disable();
server.tool("removed", handler).remove();
const toggled = server.tool("toggled", handler);
toggled.disable();
toggled.enable();
server.tool("old_name", "old", handler).update({ name: "new_name", description: "new", paramsSchema: text, annotations: hints });
try {
  server.tool("bare", "A second one", handler);
} catch {
  server.tool("duplicate_refused", `${Object.keys(server._registeredTools).length} so far`, handler);
}

server.prompt("plain", handler);
server.prompt("asked", "With arguments", { ...text, tone: z.string().optional(), size: z.string().default("s") }, handler);
server.registerPrompt("completed", { title: "C", argsSchema: { city: completable(z.string().describe("A city"), () => []) } }, handler);
server.prompt("hidden", handler).disable();

server.resource("notes", "notes://all", handler);
server.resource("typed", "notes://typed", { mimeType: "text/plain" }, handler).update({ name: "retyped" });
server.registerResource("gone", "notes://gone", {}, handler).remove();
const list = async () => ({ resources: [{ uri: "notes://1", name: "one" }] });
server.registerResource("note", new ResourceTemplate("notes://{id}", { list }), { title: "A note", description: "By id" }, handler);
server.resource("draft", new ResourceTemplate("drafts://{id}{?v}", { list: undefined }), handler).disable();

server.server.oninitialized = () => {
  server.tool(server.server.getClientCapabilities()?.sampling ? "with_sampling" : "without_sampling", handler);
};
await server.connect(new StdioServerTransport());
