import { FastMCP } from "fastmcp";
import { z } from "zod";

const server = new FastMCP({ name: "fastmcp-1", version: "1.0.0", instructions: "Be brief." });
const execute = async () => "";
const parameters = z.object({ page: z.object({ size: z.number().default(5) }).passthrough().optional(), any: z.any() });

server.addTool({ name: "bare", execute });
server.addTool({ name: "full", description: "d", parameters, outputSchema: parameters, annotations: { readOnlyHint: true }, _meta: { a: 1 }, execute });
server.addPrompt({ name: "greet", arguments: [{ name: "who", description: "Whom" }], load: execute });
server.addResource({ uri: "notes://all", name: "notes", description: "All", mimeType: "text/plain", load: execute });
server.addResourceTemplate({ uriTemplate: "notes://{id}", name: "note", description: "One", mimeType: "text/plain", arguments: [{ name: "id" }], load: execute });
await server.start();
