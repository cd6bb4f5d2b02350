// FastMCP for TypeScript. Each `since` marks the first release seen to have a behaviour.
import { EventEmitter } from "node:events";
import { isUnknown, unknown } from "passport:host";
import { Server } from "../mcp-sdk/server.ts";
import {
  StdioServerTransport,
  SSEServerTransport,
  StreamableHTTPServerTransport,
} from "../mcp-sdk/transports.ts";
import { unmodelled, type Dynamic, type Fields } from "../shared/values.ts";
import { chosenRelease, release } from "../shared/versions.ts";
import { toJsonSchema as valibotToJsonSchema } from "../valibot/json-schema.ts";
import { strictJsonSchema as closed } from "../xsschema/strict.ts";
import { zodToJsonSchema } from "../zod-to-json-schema/index.ts";
import { toJSONSchema } from "../zod/v4/json-schema.ts";

export { fromJsonSchema as jsonSchemaAdapter } from "../mcp-sdk/v2/schemas.ts";

const chosen = chosenRelease("fastmcp");

function since(major: number, minor: number, patch = 0): boolean {
  return chosen >= release(major, minor, patch);
}

export class UserError extends Error {}
export class UnexpectedStateError extends Error {}

function toJsonSchema(schema: Dynamic): Dynamic {
  if (isUnknown(schema)) return schema;
  const standard = schema["~standard"];
  if (standard.jsonSchema && since(3, 34)) return standard.jsonSchema.input({ target: "draft-07" });
  if (standard.vendor === "valibot") return valibotToJsonSchema(schema);
  if (standard.vendor === "zod" && schema._zod === undefined) return zodToJsonSchema(schema);
  // Its range of zod allows the package's own copy.
  if (standard.vendor === "zod" && since(3, 26, 8) && chosenRelease("zod") >= release(4, 1, 13))
    return toJSONSchema(schema, { target: "draft-7" });
  return unmodelled(
    `converting this ${standard.vendor} schema with FastMCP's own copy of the library`,
  );
}

function describeTool(tool: Fields): Fields {
  const { name, description, parameters } = tool;
  const noInput = since(1, 27, 4)
    ? { additionalProperties: false, properties: {}, type: "object" }
    : undefined;
  const input = parameters && toJsonSchema(parameters);
  const output = since(3, 34) ? tool.outputSchema && toJsonSchema(tool.outputSchema) : undefined;
  return {
    name,
    description,
    annotations: since(1, 23) ? tool.annotations : undefined,
    inputSchema: parameters ? (since(4, 3, 2) ? closed(input) : input) : noInput,
    outputSchema: output && since(4, 3, 2) && !since(4, 20, 11) ? closed(output) : output,
    _meta: since(3, 32) ? tool._meta : undefined,
  };
}

function describeResource({ name, uri, mimeType, description }: Fields): Fields {
  return { name, uri, mimeType, description: since(3, 5) ? description : undefined };
}

function describeTemplate({ name, uriTemplate, mimeType, description }: Fields): Fields {
  return since(3, 5) ? { name, uriTemplate, mimeType, description } : { name, uriTemplate };
}

function describePrompt(prompt: Fields): Fields {
  return { name: prompt.name, description: prompt.description, arguments: prompt.arguments };
}

const TRANSPORTS: Fields = {
  stdio: StdioServerTransport,
  sse: SSEServerTransport,
  httpStream: StreamableHTTPServerTransport,
};

export class FastMCP extends EventEmitter {
  declare options: Fields;
  sessions: Fields[] = [];
  /** Each kind's entries by name. */
  _entries: Record<string, Map<string, Fields>> = {
    tools: new Map(),
    prompts: new Map(),
    resources: new Map(),
    templates: new Map(),
  };
  _server: Server;

  constructor(options: Fields) {
    super();
    this.options = options;
    const { name, version, title, icons, websiteUrl, instructions } = options;
    const info = since(4, 17) ? { name, version, title, icons, websiteUrl } : { name, version };
    const capabilities = { tools: {}, prompts: {}, resources: {} };
    this._server = new Server(info, {
      capabilities,
      instructions: since(1, 23) ? instructions : undefined,
    });
    this._listAs("tools/list", "tools", "tools", describeTool);
    this._server.setRequestHandler("tools/call", ({ params }: Fields) =>
      this._entries.tools
        .get(params.name)!
        .execute(params.arguments, unknown("run_time_input", "the context of a request")),
    );
    this._listAs("prompts/list", "prompts", "prompts", describePrompt);
    this._listAs("resources/list", "resources", "resources", describeResource);
    this._listAs("resources/templates/list", "resourceTemplates", "templates", describeTemplate);
  }

  _listAs(method: string, key: string, kind: string, describe: (entry: Fields) => Fields): void {
    this._server.setRequestHandler(method, () => ({
      [key]: [...this._entries[kind].values()].map(describe),
    }));
  }

  _add(kind: string, entries: Fields[]): void {
    this._remove(
      kind,
      entries.map((entry) => entry.name),
    );
    for (const entry of entries) this._entries[kind].set(entry.name, entry);
  }

  _remove(kind: string, names: string[]): void {
    for (const name of names) if (!isUnknown(name)) this._entries[kind].delete(name);
  }

  addTool(tool: Fields): void {
    this._add("tools", [tool]);
  }
  addTools(tools: Fields[]): void {
    this._add("tools", tools);
  }
  addPrompt(prompt: Fields): void {
    this._add("prompts", [prompt]);
  }
  addPrompts(prompts: Fields[]): void {
    this._add("prompts", prompts);
  }
  addResource(resource: Fields): void {
    this._add("resources", [resource]);
  }
  addResources(resources: Fields[]): void {
    this._add("resources", resources);
  }
  addResourceTemplate(template: Fields): void {
    this._add("templates", [template]);
  }
  addResourceTemplates(templates: Fields[]): void {
    this._add("templates", templates);
  }
  removeTool(name: string): void {
    this._remove("tools", [name]);
  }
  removeTools(names: string[]): void {
    this._remove("tools", names);
  }
  removePrompt(name: string): void {
    this._remove("prompts", [name]);
  }
  removePrompts(names: string[]): void {
    this._remove("prompts", names);
  }
  removeResource(name: string): void {
    this._remove("resources", [name]);
  }
  removeResources(names: string[]): void {
    this._remove("resources", names);
  }
  removeResourceTemplate(name: string): void {
    this._remove("templates", [name]);
  }
  removeResourceTemplates(names: string[]): void {
    this._remove("templates", names);
  }
  getApp(): Dynamic {
    return unmodelled("FastMCP's web application");
  }
  async stop(): Promise<void> {}

  async start(options?: Fields): Promise<void> {
    const kind = options?.transportType ?? process.env.FASTMCP_TRANSPORT ?? "stdio";
    await this.connect(isUnknown(kind) ? kind : new TRANSPORTS[kind]());
  }

  async connect(transport: Dynamic): Promise<void> {
    await this._server.connect(transport);
    const session = {
      server: this._server,
      clientCapabilities: {},
      roots: [],
      on(): void {},
      once(): void {},
    };
    this.sessions.push(session);
    this.emit("connect", { session });
  }
}
