import { FastMCP, jsonSchemaAdapter } from "fastmcp";
import * as v from "valibot";
import { z } from "zod";

const server = new FastMCP({ name: "fastmcp-4", version: "1.0.0", title: "Fourth", instructions: "Be brief." });
const execute = async () => "";
const nested = z.object({ page: z.object({ size: z.number().default(5) }).optional(), labels: z.record(z.string(), z.string()) });

server.addTool({ name: "replaced", description: "old", execute });
server.addTool({ name: "zod", parameters: nested, outputSchema: nested, annotations: { title: "Z", streamingHint: true }, _meta: { a: 1 }, execute });
server.addTools([
  { name: "valibot", parameters: v.object({ text: v.string() }), timeoutMs: 5, execute },
  { name: "json", parameters: jsonSchemaAdapter({ type: "object", properties: { a: { type: "string" } } }), execute },
  { name: "guarded", canAccess: () => false, execute },
  { name: "removed", execute },
]);
server.addTool({ name: "replaced", description: "new", execute });
server.removeTool("removed");
server.addPrompt({ name: "greet", description: "Greets", arguments: [{ name: "who", required: true, enum: ["a"], complete: execute }], load: execute });
server.addResource({ uri: "notes://all", name: "notes", description: "All", mimeType: "text/plain", load: execute });
server.addResourceTemplate({ uriTemplate: "notes://{id}", name: "note", description: "One", arguments: [{ name: "id" }], load: execute });
server.on("connect", () => {});
server.start({ transportType: "stdio" });
