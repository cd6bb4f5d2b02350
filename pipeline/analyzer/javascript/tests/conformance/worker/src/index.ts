import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { McpAgent } from "agents/mcp";
import { z } from "zod";

export class Kettle extends McpAgent {
  server = new McpServer({ name: "kettle", version: "1" }, { instructions: "Mind the steam." });

  async init() {
    const inputSchema = { litres: z.number().min(0).describe("How much."), lid: z.boolean().optional() };
    this.server.registerTool("boil", { description: "Boil water.", inputSchema }, () => ({ content: [] }));
    this.server.registerPrompt("brew", { description: "How to brew." }, () => ({ messages: [] }));
  }
}

export default Kettle.serve("/mcp");
