import { readFileSync } from "node:fs";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { load } from "js-yaml";
import YAML from "yaml";

const source = readFileSync(new URL("./tools.yaml", import.meta.url), "utf8");
const tools = [...YAML.parse(source), ...load(source).map((tool) => ({ ...tool, name: `js_${tool.name}` }))];
const server = new Server({ name: "yaml", version: "1.0.0" }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
await server.connect(new StdioServerTransport());
