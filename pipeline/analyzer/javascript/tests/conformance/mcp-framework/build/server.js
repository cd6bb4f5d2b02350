import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { MCPServer, MCPTool } from "mcp-framework";

const server = new MCPServer({ name: "mcp-framework", version: "1.0.0", basePath: dirname(fileURLToPath(import.meta.url)) });
server.addTool(class extends MCPTool {
  name = "added";
  description = "Not from a folder";
  schema = {};
});
server.start();
