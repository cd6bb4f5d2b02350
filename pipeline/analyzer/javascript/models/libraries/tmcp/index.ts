// tmcp: a server without the SDK, whose schemas an adapter converts.
import { partOf } from "passport:host";
import { Server } from "../mcp-sdk/server.ts";
import { isGiven, unmodelled, type Dynamic, type Fields } from "../shared/values.ts";

async function enabled(all: Map<string, Fields>): Promise<Fields[]> {
  const kept = [];
  for (const one of all.values())
    if (!one.enabled || (await one.enabled()) !== false) kept.push(one);
  return kept;
}

function described({ name, title, description, icons }: Fields): Fields {
  return { name, title: isGiven(title) ? title : description, description, icons };
}

export class McpServer {
  declare _server: Server;
  declare _adapter: Dynamic;
  _tools = new Map<string, Fields>();
  _prompts = new Map<string, Fields>();
  _resources = new Map<string, Fields>();
  _templates = new Map<string, Fields>();

  constructor(info: Fields, options: Fields = {}) {
    const server = new Server(info, options);
    this._server = server;
    this._adapter = options.adapter;
    const offered = options.capabilities ?? {};
    if (offered.tools) server.setRequestHandler("tools/list", () => this._listTools());
    if (offered.prompts) server.setRequestHandler("prompts/list", () => this._listPrompts());
    if (!offered.resources) return;
    server.setRequestHandler("resources/list", () => this._listResources());
    server.setRequestHandler("resources/templates/list", () => this._listTemplates());
  }

  tool(tool: Fields): void {
    this._tools.set(tool.name, tool);
  }
  tools(all: Fields[]): void {
    for (const tool of all) this.tool(tool);
  }
  prompt(prompt: Fields): void {
    this._prompts.set(prompt.name, prompt);
  }
  prompts(all: Fields[]): void {
    for (const prompt of all) this.prompt(prompt);
  }
  resource(resource: Fields): void {
    this._resources.set(resource.uri, resource);
  }
  resources(all: Fields[]): void {
    for (const resource of all) this.resource(resource);
  }
  template(template: Fields): void {
    this._templates.set(template.uri, template);
  }
  templates(all: Fields[]): void {
    for (const template of all) this.template(template);
  }
  withContext(): this {
    return this;
  }

  async _convert(schema: Dynamic): Promise<Dynamic> {
    return isGiven(schema) && isGiven(this._adapter)
      ? this._adapter.toJsonSchema(schema)
      : undefined;
  }

  async _listTools(): Promise<Fields> {
    const tools = [];
    for (const tool of await enabled(this._tools)) {
      const input = await this._convert(tool.schema);
      tools.push({
        ...described(tool),
        _meta: tool._meta,
        inputSchema: isGiven(input) ? input : { type: "object", properties: {} },
        outputSchema: await this._convert(tool.outputSchema),
        annotations: tool.annotations,
      });
    }
    return { tools };
  }

  async _listPrompts(): Promise<Fields> {
    const prompts = [];
    for (const prompt of await enabled(this._prompts)) {
      const { properties = {}, required = [] } = (await this._convert(prompt.schema)) ?? {};
      const listed = Object.entries<Fields>(properties).map(([name, { description }]) => ({
        name,
        required: required.includes(name),
        description,
      }));
      prompts.push({ ...described(prompt), arguments: listed });
    }
    return { prompts };
  }

  async _listResources(): Promise<Fields> {
    const resources = (await enabled(this._resources)).map((resource) => ({
      ...described(resource),
      uri: resource.uri,
      mimeType: resource.mimeType,
    }));
    const hasLists = (await enabled(this._templates)).some((template) => template.list);
    return { resources: hasLists ? [...resources, unmodelled("a template's list")] : resources };
  }

  async _listTemplates(): Promise<Fields> {
    const resourceTemplates = (await enabled(this._templates)).map((template) => ({
      ...described(template),
      uriTemplate: template.uri,
      mimeType: template.mimeType,
    }));
    return { resourceTemplates };
  }
}
partOf(McpServer.prototype, "tmcp.McpServer()");
