import { completable, fromJsonSchema, McpServer, ResourceTemplate } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import * as z from "zod/v4";

const handler = async () => ({ content: [] });
const text = z.object({ text: z.string().describe("Some text"), size: z.number().default(1) });
const icons = [{ src: "data:," }];

function build() {
  const server = new McpServer({ name: "sdk-2", version: "1.0.0" }, { instructions: "Read before writing." });
  server.registerTool("bare", {}, handler);
  server.registerTool("full", {
    title: "Full", description: "d", inputSchema: text, outputSchema: text, annotations: { readOnlyHint: true }, icons, _meta: { a: 1 },
  }, handler);
  server.registerTool("shape", { inputSchema: text.shape, outputSchema: z.array(z.string()) }, handler);
  server.registerTool("empty", { inputSchema: {} }, handler);
  const either = z.union([text, z.object({ n: z.number() })]);
  server.registerTool("union", { inputSchema: either, outputSchema: either }, handler);
  server.registerTool("json", { inputSchema: fromJsonSchema({ properties: { a: { type: "string" } } }) }, handler);
  server.registerTool("disabled", {}, handler).disable();
  server.registerTool("old_name", {}, handler).update({ name: "new_name", paramsSchema: text });

  server.registerPrompt("plain", { icons }, handler);
  server.registerPrompt("asked", { argsSchema: text.extend({ city: completable(z.string(), () => []).optional() }) }, handler);
  server.registerResource("notes", "notes://all", { mimeType: "text/plain", cacheHint: { ttlMs: 1 } }, handler).update({ title: "Notes" });
  server.registerResource("note", new ResourceTemplate("notes://{id}", { list: undefined }), { description: "By id" }, handler);
  server.server.setRequestHandler("resources/templates/list", async () => ({ resourceTemplates: [{ name: "own", uriTemplate: "o://{id}" }] }));
  return server;
}

serveStdio(build);
