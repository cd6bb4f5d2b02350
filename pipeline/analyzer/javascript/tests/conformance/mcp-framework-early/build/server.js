import { fileURLToPath } from "node:url";
import { MCPServer } from "mcp-framework";

const server = new MCPServer({ name: "mcp-framework", version: "1.0.0", basePath: fileURLToPath(import.meta.url) });
server.start();
