// `@modelcontextprotocol/server`, as a client of the 2025 protocols sees it.
import { defer, isUnknown, noteTransport, unknown } from "passport:host";
import { unmodelled, type Dynamic, type Fields } from "../../shared/values.ts";
import { chosenRelease, release } from "../../shared/versions.ts";
import { assertNew, register, Registrar } from "../registrar.ts";
import { Server as AnyServer } from "../server.ts";
import { StdioServerTransport, StreamableHTTPServerTransport } from "../transports.ts";
import { asStandardSchema, inputJson, outputJson, withObjectOutput } from "./schemas.ts";

export * from "../constants.ts";
export * from "../transports.ts";
export { ErrorCode as ProtocolErrorCode, McpError as ProtocolError } from "../constants.ts";
export { ResourceTemplate, UriTemplate } from "../registrar.ts";
export { mergeCapabilities, Protocol } from "../server.ts";
export { fromJsonSchema } from "./schemas.ts";

const listsUpdatedTitles = chosenRelease("@modelcontextprotocol/server") >= release(2, 4);

export class Server extends AnyServer {
  declare _hasExtensions: boolean;

  constructor(serverInfo: Dynamic, options?: Dynamic) {
    super(serverInfo, options);
    this._hasExtensions = options?.extensions?.length > 0;
  }

  override async _answer(request: Fields): Promise<Dynamic> {
    const result = await super._answer(request);
    if (isUnknown(result) || result === undefined) return result;
    const page =
      request.method === "tools/list"
        ? { ...result, tools: result.tools.map(withObjectOutput) }
        : result;
    const mayHoldMore = this._hasExtensions && request.method.endsWith("/list");
    return mayHoldMore
      ? { ...page, nextCursor: unmodelled("what an extension of the server lists") }
      : page;
  }
}

function reviseTool(updates: Fields): Fields {
  return { ...updates, inputSchema: updates.paramsSchema, handler: updates.callback };
}

function promptArguments(schema: Dynamic): Dynamic {
  if (isUnknown(schema) || schema === undefined) return schema;
  const { properties = {}, required = [] } = inputJson(schema);
  return Object.entries<Fields>(properties).map(([name, field]) => ({
    name,
    description: field.description,
    required: required.includes(name),
  }));
}

export class McpServer extends Registrar {
  constructor(serverInfo: Dynamic, options?: Dynamic) {
    super(new Server(serverInfo, options));
    this._offerDeclared(options?.capabilities);
  }

  registerTool(name: string, config: Fields, handler: Dynamic): Dynamic {
    assertNew(this._registeredTools, name);
    const { title, description, annotations, icons, _meta } = config;
    const inputSchema = asStandardSchema(config.inputSchema);
    const outputSchema = asStandardSchema(config.outputSchema);
    const fields = {
      name,
      title,
      description,
      inputSchema,
      outputSchema,
      annotations,
      icons,
      _meta,
      handler,
    };
    const tool = register(this._registeredTools, "name", name, fields, reviseTool);
    this.setToolRequestHandlers();
    return tool;
  }

  registerPrompt(name: string, config: Fields, handler: Dynamic): Dynamic {
    assertNew(this._registeredPrompts, name);
    const { title, description, icons, _meta } = config;
    const fields = {
      name,
      title,
      description,
      argsSchema: asStandardSchema(config.argsSchema),
      icons,
      _meta,
      handler,
    };
    const prompt = register(this._registeredPrompts, "name", name, fields, (updates) => updates);
    this.setPromptRequestHandlers();
    return prompt;
  }

  registerResource(name: string, address: Dynamic, config: Fields, readCallback: Dynamic): Dynamic {
    const metadata = { ...config };
    delete metadata.cacheHint;
    delete metadata.scopeChallenge;
    return this._addResource(name, address, metadata, readCallback);
  }

  _reviseResource(updates: Fields, entry: Fields): Fields {
    const { name, title, enabled } = updates;
    const metadata =
      listsUpdatedTitles && title !== undefined
        ? { ...(updates.metadata ?? entry.metadata), title }
        : updates.metadata;
    return { name, title, metadata, enabled, resourceTemplate: updates.template };
  }

  _describeTool(name: string, tool: Fields): Fields {
    const { title, description, annotations, icons, execution, _meta } = tool;
    const inputSchema = tool.inputSchema
      ? inputJson(tool.inputSchema)
      : { type: "object", properties: {} };
    const outputSchema = tool.outputSchema && outputJson(tool.outputSchema);
    return {
      name,
      title,
      description,
      inputSchema,
      annotations,
      icons,
      execution,
      _meta,
      outputSchema,
    };
  }

  _describePrompt(name: string, prompt: Fields): Fields {
    const { title, description, icons, _meta } = prompt;
    return {
      name,
      title,
      description,
      arguments: promptArguments(prompt.argsSchema),
      icons,
      _meta,
    };
  }
}

export function completable(schema: Dynamic): Dynamic {
  return schema;
}

export function serveStdio(factory: Dynamic, options?: Fields): Fields {
  const transport = options?.transport ?? new StdioServerTransport();
  // The real factory runs when the first message comes, so after the code that follows this call.
  setTimeout(async () => (await factory({ era: "legacy" })).connect(transport), 0);
  return { async close(): Promise<void> {} };
}

export function createMcpHandler(factory: Dynamic): Dynamic {
  noteTransport("streamable-http");
  const request = unknown("run_time_input", "an HTTP request");
  defer(async () =>
    (await factory({ era: "legacy", requestInfo: request, authInfo: request })).connect(
      new StreamableHTTPServerTransport(),
    ),
  );
  return unknown("run_time_input", "an HTTP handler");
}

export { createMcpHandler as legacyStatelessFallback };
