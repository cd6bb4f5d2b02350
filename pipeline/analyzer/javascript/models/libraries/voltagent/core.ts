// What VoltAgent does with tools and MCP servers. `@voltagent/mcp-server` is evaluated from its own
// source. Agents and workflows, which it lists as tools too, have no model.
import { partOf } from "passport:host";
import { isGiven, isKnown, type Dynamic, type Fields } from "../shared/values.ts";

export class Tool {
  [field: string]: Dynamic;

  constructor(options: Fields) {
    Object.assign(this, options, { type: "user-defined" });
    this.id = options.id ?? options.name;
    this.description = isGiven(options.description) ? options.description : "";
  }
}

export function createTool(options: Fields): Tool {
  return new Tool(options);
}

export class VoltAgent {
  declare _servers: Dynamic[];

  constructor(options: Fields) {
    const parts = {
      agentRegistry: { getAllAgents: () => Object.values(options.agents ?? {}) },
      workflowRegistry: { getAllWorkflows: () => Object.values(options.workflows ?? {}) },
    };
    const given = Object.values<Dynamic>(options.mcpServers ?? {});
    this._servers = given.map((server) => (isKnown(server, "function") ? server() : server));
    for (const server of this._servers) server.initialize(parts);
    if (isGiven(options.server)) void this.startServer();
  }

  async startServer(): Promise<void> {
    for (const server of this._servers.splice(0)) await server.startConfiguredTransports();
  }
}
partOf(VoltAgent.prototype, "@voltagent/core.VoltAgent()");

export { createTool as tool };
