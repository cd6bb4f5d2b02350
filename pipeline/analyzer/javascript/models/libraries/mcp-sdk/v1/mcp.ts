// `McpServer` of the first generation. Each `since` marks the release that changed a listing.
import { isUnknown } from "passport:host";
import { isKnown, type Dynamic, type Fields } from "../../shared/values.ts";
import { assertNew, register, Registrar } from "../registrar.ts";
import { since } from "./edition.ts";
import { Server } from "./server.ts";
import { HANDLED_SCHEMAS } from "./types.ts";
import {
  getObjectShape,
  isSchema,
  isSchemaOptional,
  normalizeObjectSchema,
  objectFromShape,
  toJsonSchemaCompat,
} from "./zod-compat.ts";

export { ResourceTemplate } from "../registrar.ts";

const ANNOTATION_KEYS = [
  "title",
  "readOnlyHint",
  "destructiveHint",
  "idempotentHint",
  "openWorldHint",
];
const listsAnnotations = since(11);
const listsOutputSchema = since(11, 4);
const listsTitle = since(13);
const listsMeta = since(18);
const takesWholeSchemas = since(22);
const takesObjectsOnly = since(23);
const listsExecution = since(24);

/** Whether an object is a shape of zod fields rather than annotations or a schema. */
function isShape(value: Dynamic): boolean {
  if (isUnknown(value)) return true;
  if (typeof value !== "object" || value === null || isSchema(value)) return false;
  const keys = Object.keys(value);
  for (const key of keys) {
    if (
      isUnknown(key) ||
      isSchema(value[key]) ||
      (isUnknown(value[key]) && !ANNOTATION_KEYS.includes(key))
    )
      return true;
  }
  return keys.length === 0 && since(11, 1);
}

function asSchema(given: Dynamic): Dynamic {
  if (isUnknown(given)) return given;
  if (!given) return undefined;
  if (!takesWholeSchemas) return objectFromShape(given);
  if (isSchema(given)) return given;
  const mayBeShape = isShape(given);
  if (isUnknown(mayBeShape) || mayBeShape) return objectFromShape(given);
  if (since(28)) throw new Error("a tool's schema must be a zod schema or a shape");
  return given;
}

/** Takes the description off the front of an argument list. An unknown there may be one. */
function takeDescription(given: Dynamic[]): Dynamic {
  if (given.length === 0) return undefined;
  const type = typeof given[0];
  if (!isUnknown(type)) return type === "string" ? given.shift() : undefined;
  // With nothing else in the place of the shape, it may be that as well, and so it stays.
  const shapeFollows = given.length > 2 || (given.length === 2 && isShape(given[1]));
  return !isUnknown(shapeFollows) && shapeFollows ? given.shift() : given[0];
}

function reviseTool(updates: Fields): Fields {
  const {
    name,
    title,
    description,
    annotations,
    _meta,
    enabled,
    callback,
    paramsSchema,
    outputSchema,
  } = updates;
  return {
    name,
    title,
    description,
    annotations,
    _meta,
    enabled,
    callback,
    handler: callback,
    inputSchema: paramsSchema && objectFromShape(paramsSchema),
    outputSchema: outputSchema && objectFromShape(outputSchema),
  };
}

function revisePrompt(updates: Fields): Fields {
  return { ...updates, argsSchema: updates.argsSchema && objectFromShape(updates.argsSchema) };
}

function listedSchema(schema: Dynamic, pipeStrategy: string): Dynamic {
  if (isUnknown(schema)) return schema;
  const object = takesObjectsOnly ? normalizeObjectSchema(schema) : schema;
  return object === undefined ? undefined : toJsonSchemaCompat(object, { pipeStrategy });
}

function promptArguments(schema: Dynamic): Dynamic {
  if (isUnknown(schema) || schema === undefined) return schema;
  return Object.entries<Dynamic>(getObjectShape(schema)).map(([name, field]) => ({
    name,
    description: field.description,
    required: !isSchemaOptional(field),
  }));
}

export class McpServer extends Registrar {
  constructor(serverInfo: Dynamic, options?: Dynamic) {
    super(new Server(serverInfo, options));
    if (since(32, 2)) this._offerDeclared(options?.capabilities);
  }

  get experimental(): Fields {
    const registerToolTask = (name: string, config: Fields, handler: Dynamic): Dynamic =>
      this._addTool(name, config, { taskSupport: "required", ...config.execution }, handler);
    return { tasks: { registerToolTask } };
  }

  tool(name: string, ...rest: Dynamic[]): Dynamic {
    assertNew(this._registeredTools, name);
    const handler = rest.pop();
    const config: Fields = { description: takeDescription(rest) };
    if (rest.length > 0) {
      const [first, second] = rest;
      const mayBeShape = !listsAnnotations || isShape(first);
      if (isUnknown(mayBeShape) || mayBeShape) {
        config.inputSchema = objectFromShape(first);
        if (
          isUnknown(second) ||
          (second && !Object.values(second).some(isSchema) && Object.keys(second).length > 0)
        )
          config.annotations = second;
      } else if (typeof first === "object" && first !== null) {
        if (
          since(28) &&
          Object.values(first).some((value) => isKnown(value, "object") && value !== null)
        ) {
          throw new Error(`the tool ${name} has neither a shape nor annotations`);
        }
        config.annotations = first;
      }
    }
    return this._keepTool(name, config, { taskSupport: "forbidden" }, handler);
  }

  registerTool(name: string, config: Fields, handler: Dynamic): Dynamic {
    assertNew(this._registeredTools, name);
    return this._addTool(name, config, { taskSupport: "forbidden" }, handler);
  }

  _addTool(name: string, config: Fields, execution: Fields, handler: Dynamic): Dynamic {
    const { title, description, annotations, _meta } = config;
    const inputSchema = asSchema(config.inputSchema);
    const outputSchema = asSchema(config.outputSchema);
    return this._keepTool(
      name,
      { title, description, inputSchema, outputSchema, annotations, _meta },
      execution,
      handler,
    );
  }

  _keepTool(name: string, fields: Fields, execution: Fields, handler: Dynamic): Dynamic {
    const tool = register(
      this._registeredTools,
      "name",
      name,
      { name, ...fields, execution, handler, callback: handler },
      reviseTool,
    );
    this.setToolRequestHandlers();
    return tool;
  }

  prompt(name: string, ...rest: Dynamic[]): Dynamic {
    const callback = rest.pop();
    const description = takeDescription(rest);
    return this._addPrompt(name, { description, argsSchema: rest[0] }, callback);
  }

  registerPrompt(name: string, config: Fields, callback: Dynamic): Dynamic {
    return this._addPrompt(name, config, callback);
  }

  _addPrompt(name: string, config: Fields, callback: Dynamic): Dynamic {
    assertNew(this._registeredPrompts, name);
    const { title, description } = config;
    const argsSchema =
      isUnknown(config.argsSchema) || config.argsSchema !== undefined
        ? objectFromShape(config.argsSchema)
        : undefined;
    const prompt = register(
      this._registeredPrompts,
      "name",
      name,
      { name, title, description, argsSchema, callback },
      revisePrompt,
    );
    this.setPromptRequestHandlers();
    return prompt;
  }

  resource(name: string, address: Dynamic, ...rest: Dynamic[]): Dynamic {
    const hasMetadata = rest.length > 1 && (isUnknown(rest[0]) || typeof rest[0] === "object");
    return this._addResource(name, address, hasMetadata ? rest[0] : undefined, rest.at(-1));
  }

  registerResource(
    name: string,
    address: Dynamic,
    config: Dynamic,
    readCallback: Dynamic,
  ): Dynamic {
    return this._addResource(name, address, config, readCallback);
  }

  override _methodKey(method: string): Dynamic {
    return HANDLED_SCHEMAS[method];
  }

  _reviseResource(updates: Fields): Fields {
    const { name, title, metadata, enabled } = updates;
    return { name, title, metadata, enabled, resourceTemplate: updates.template };
  }

  _describeTool(name: string, tool: Fields): Fields {
    const noInput = since(13, 3) ? { type: "object", properties: {} } : { type: "object" };
    return {
      name,
      title: listsTitle ? tool.title : undefined,
      description: tool.description,
      inputSchema: listedSchema(tool.inputSchema, "input") ?? noInput,
      annotations: listsAnnotations ? tool.annotations : undefined,
      execution: listsExecution ? tool.execution : undefined,
      _meta: listsMeta ? tool._meta : undefined,
      outputSchema: listsOutputSchema ? listedSchema(tool.outputSchema, "output") : undefined,
    };
  }

  _describePrompt(name: string, prompt: Fields): Fields {
    return {
      name,
      title: prompt.title,
      description: prompt.description,
      arguments: promptArguments(prompt.argsSchema),
    };
  }
}

// Servers test for these to support several releases.
if (!since(11, 4)) Object.assign(McpServer.prototype, { registerTool: undefined });
if (!since(13))
  Object.assign(McpServer.prototype, { registerPrompt: undefined, registerResource: undefined });
