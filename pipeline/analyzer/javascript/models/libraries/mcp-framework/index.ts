// mcp-framework: one class a file, loaded from the folders `tools`, `prompts` and `resources`.
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { isUnknown, unknown } from "passport:host";
import { Server } from "../mcp-sdk/server.ts";
import {
  SSEServerTransport,
  StdioServerTransport,
  StreamableHTTPServerTransport,
} from "../mcp-sdk/transports.ts";
import { isKnown, unmodelled, type Dynamic, type Fields } from "../shared/values.ts";
import { ZodObject } from "../zod/v3/types.ts";
import { since } from "./edition.ts";
import { inputSchemaOf, objectSchema } from "./schemas.ts";

const TRANSPORTS: Fields = {
  stdio: StdioServerTransport,
  sse: SSEServerTransport,
  "http-stream": StreamableHTTPServerTransport,
};
const SKIPPED_FILES = /^Base(Tool|Prompt|Resource)\.|\.(test|spec)\.js$/;
const FOLDERS_SEARCHED = 5;

export const defineSchema = ZodObject.create;
export const logger = { debug(): void {}, info(): void {}, warn(): void {}, error(): void {} };

/** Those of the fields that are set and not empty. Early releases list none of them. */
function extras(fields: Fields): Fields {
  const isSet = (value: Dynamic): boolean =>
    isUnknown(value) || (value !== undefined && value !== null && Object.keys(value).length > 0);
  return since(22)
    ? Object.fromEntries(Object.entries(fields).filter(([, value]) => isSet(value)))
    : {};
}

export class MCPTool {
  [field: string]: Dynamic;

  get inputSchema(): Dynamic {
    return inputSchemaOf(this.schema);
  }

  get toolDefinition(): Fields {
    const { name, description, inputSchema, title, icons, annotations, execution, app } = this;
    const outputSchema = this.outputSchemaShape && objectSchema(this.outputSchemaShape.shape);
    const _meta = app && { ui: { resourceUri: app.resourceUri, visibility: app.visibility } };
    return {
      name,
      description,
      inputSchema,
      ...extras({ title, icons, annotations, execution, outputSchema, _meta }),
    };
  }

  toolCall(request: Fields): Dynamic {
    return this.execute(request.params.arguments);
  }

  fetch(url: Dynamic, options?: Dynamic): Dynamic {
    return fetch(url, options);
  }
}

export class MCPPrompt {
  [field: string]: Dynamic;

  get promptDefinition(): Fields {
    const { name, description, title, icons } = this;
    const fields = Object.entries<Fields>(this.schema);
    const listed = fields.map(([key, field]) => ({
      name: key,
      description: field.description,
      required: field.required ?? false,
    }));
    return { name, description, arguments: listed, ...extras({ title, icons }) };
  }
}

export class MCPResource {
  [field: string]: Dynamic;

  get resourceDefinition(): Fields {
    const { uri, name, description, mimeType, title, icons } = this;
    const size = since(22) ? this.size : undefined;
    return {
      uri,
      name,
      description,
      mimeType,
      size,
      ...extras({ title, icons, annotations: this.resourceAnnotations }),
    };
  }

  get templateDefinition(): Fields | undefined {
    const { name, mimeType, title, icons, template } = this;
    if (!template || !since(22)) return undefined;
    return {
      uriTemplate: template.uriTemplate,
      name,
      description: template.description ?? this.description,
      mimeType,
      ...extras({ title, icons }),
    };
  }
}

/** The `dist` folder at or above the entry point. */
function defaultBasePath(): string {
  let folder = dirname(process.argv[1]);
  for (let level = 0; level < FOLDERS_SEARCHED; level += 1, folder = dirname(folder)) {
    const exists = existsSync(join(folder, "dist"));
    if (!isUnknown(exists) && exists) return join(folder, "dist");
  }
  return dirname(process.argv[1]);
}

function filesUnder(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry: Dynamic) => {
    if (entry.isDirectory()) return since(15) ? filesUnder(join(folder, entry.name)) : [];
    return entry.name.endsWith(".js") && !SKIPPED_FILES.test(entry.name)
      ? [join(folder, entry.name)]
      : [];
  });
}

/** An instance of the class in each file. A file that holds none, or fails, is passed over. */
async function loadFolder(folder: string, definitionKey: string): Promise<Dynamic[]> {
  if (isUnknown(folder)) return [folder];
  const instances: Dynamic[] = [];
  for (const file of existsSync(folder) ? filesUnder(folder) : []) {
    try {
      const module = await import(pathToFileURL(file).href);
      const candidates = since(15)
        ? [
            module.default,
            ...Object.keys(module)
              .sort()
              .map((key) => module[key]),
          ]
        : [module.default];
      const kind = candidates.find((value) => isKnown(value, "function"));
      const instance = kind && new kind();
      if (instance?.[definitionKey] && instance.name) instances.push(instance);
    } catch (error) {
      // The real loader may have got further than evaluation did.
      instances.push(unknown("error", `${file} fails to load: ${(error as Error).message}`));
    }
  }
  return instances;
}

export class MCPServer {
  declare config: Fields;
  added: Record<string, Dynamic[]> = { tools: [], prompts: [], resources: [] };

  constructor(config: Fields = {}) {
    this.config = config;
  }

  addTool(kind: Dynamic): void {
    this.added.tools.push(new kind());
  }
  addPrompt(kind: Dynamic): void {
    this.added.prompts.push(new kind());
  }
  addResource(kind: Dynamic): void {
    this.added.resources.push(new kind());
  }
  async stop(): Promise<void> {}

  async start(): Promise<void> {
    const config = this.config;
    // Early releases take `basePath` for the entry point's file.
    const basePath = since(15)
      ? (config.basePath ?? defaultBasePath())
      : dirname(config.basePath ?? process.argv[1]);
    const load = async (folder: string, key: string): Promise<Dynamic[]> => [
      ...(await loadFolder(join(basePath, folder), key)),
      ...this.added[folder],
    ];
    const tools = await load("tools", "toolDefinition");
    const prompts = await load("prompts", "promptDefinition");
    const resources = await load("resources", "resourceDefinition");
    if (since(22) && existsSync(join(basePath, "apps")))
      tools.push(unmodelled("the tools of an mcp-framework app"));

    // Without a name it reads the manifest in the working folder.
    const fromFolder = unknown("machine_state", "the manifest in the working folder");
    const info = { name: config.name ?? fromFolder, version: config.version ?? fromFolder };
    const server = new Server(info, { capabilities: { tools: {}, prompts: {}, resources: {} } });
    server.setRequestHandler("tools/list", () => ({
      tools: tools.map((tool) => tool.toolDefinition),
    }));
    server.setRequestHandler("tools/call", (request: Fields) =>
      tools.find((tool) => tool.name === request.params.name).toolCall(request),
    );
    server.setRequestHandler("prompts/list", () => ({
      prompts: prompts.map((prompt) => prompt.promptDefinition),
    }));
    server.setRequestHandler("resources/list", () => ({
      resources: resources.map((resource) => resource.resourceDefinition),
    }));
    server.setRequestHandler("resources/templates/list", () => ({
      resourceTemplates: resources
        .map((resource) => resource.templateDefinition)
        .filter((template) => template !== undefined),
    }));
    for (const { type } of config.transports ?? [config.transport ?? { type: "stdio" }]) {
      await server.connect(isUnknown(type) ? type : new TRANSPORTS[type]());
    }
  }
}
