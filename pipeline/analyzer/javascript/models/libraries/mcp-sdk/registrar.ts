// What `McpServer` does alike in both generations: it keeps registrations and lists them.
import { isUnknown } from "passport:host";
import { isKnown, type Dynamic, type Fields } from "../shared/values.ts";
import type { Server } from "./server.ts";

export class UriTemplate {
  declare template: string;

  constructor(template: string) {
    this.template = template;
  }
  static isTemplate(text: string): boolean {
    return /\{[^}\s]+\}/.test(text);
  }
  toString(): string {
    return this.template;
  }
}

export class ResourceTemplate {
  declare _uriTemplate: Dynamic;
  declare _callbacks: Dynamic;

  constructor(template: Dynamic, callbacks: Dynamic) {
    this._uriTemplate =
      isUnknown(template) || typeof template === "string" ? new UriTemplate(template) : template;
    this._callbacks = callbacks;
  }

  get uriTemplate(): Dynamic {
    return this._uriTemplate;
  }
  get listCallback(): Dynamic {
    return this._callbacks.list;
  }
  completeCallback(variable: string): Dynamic {
    return this._callbacks.complete?.[variable];
  }
}

/** Turns the argument of `update` into the fields of a registration. */
export type Revise = (updates: Fields, entry: Dynamic) => Fields;

class Registration {
  declare enabled: boolean;
  declare _declared?: Fields;
  declare _home: { table: Fields; key: string; keyName: string; revise: Revise };

  enable(): void {
    this.update({ enabled: true });
  }
  disable(): void {
    this.update({ enabled: false });
  }
  remove(): void {
    this.update({ [this._home.keyName]: null });
  }

  update(updates: Fields): void {
    const home = this._home;
    const key = updates[home.keyName];
    if (key !== undefined && key !== home.key) {
      delete home.table[home.key];
      if (key) home.table[key] = this;
    }
    const changes = home.revise(updates, this);
    for (const field of Object.keys(changes)) {
      if (isUnknown(changes[field]) || (changes[field] !== undefined && changes[field] !== null))
        (this as Fields)[field] = changes[field];
    }
  }
}

export function register(
  table: Fields,
  keyName: string,
  key: string,
  fields: Fields,
  revise: Revise,
): Dynamic {
  const entry = Object.assign(new Registration(), fields);
  entry.enabled = true;
  entry._home = { table, key, keyName, revise };
  // The analyzer finds definitions by this shape, and so knows one that is withdrawn from one never reached.
  if (keyName === "name")
    entry._declared = { name: key, description: fields.description, inputSchema: undefined };
  table[key] = entry;
  return entry;
}

export function assertNew(table: Fields, key: string): void {
  if (!isUnknown(key) && table[key]) throw new Error(`${key} is already registered`);
}

function listEnabled(table: Fields, describe: (key: string, entry: Fields) => Dynamic): Dynamic[] {
  const items: Dynamic[] = [];
  for (const [key, entry] of Object.entries(table)) {
    if (isUnknown(entry)) items.push(entry);
    else if (entry.enabled) items.push(describe(key, entry));
  }
  return items;
}

export abstract class Registrar {
  declare server: Server;
  _registeredTools: Fields = {};
  _registeredPrompts: Fields = {};
  _registeredResources: Fields = {};
  _registeredResourceTemplates: Fields = {};
  _toolHandlersInitialized = false;
  _promptHandlersInitialized = false;
  _resourceHandlersInitialized = false;

  constructor(server: Server) {
    this.server = server;
    server._ownHandlers = {
      "tools/list": async () => ({
        tools: listEnabled(this._registeredTools, (name, tool) => this._describeTool(name, tool)),
      }),
      "tools/call": async (request: Fields, extra: Fields) => this._callTool(request.params, extra),
      "prompts/list": async () => ({
        prompts: listEnabled(this._registeredPrompts, (name, prompt) =>
          this._describePrompt(name, prompt),
        ),
      }),
      "prompts/get": async () => ({}),
      "resources/list": (_request: Fields, extra: Fields) => this._listResources(extra),
      "resources/templates/list": async () => this._listResourceTemplates(),
      "resources/read": async () => ({}),
    };
  }

  abstract _describeTool(name: string, tool: Fields): Fields;
  abstract _describePrompt(name: string, prompt: Fields): Fields;
  abstract _reviseResource(updates: Fields, entry: Fields): Fields;

  async connect(transport: Dynamic): Promise<void> {
    await this.server.connect(transport);
  }
  async close(): Promise<void> {
    await this.server.close();
  }
  isConnected(): boolean {
    return this.server.transport !== undefined;
  }
  async sendLoggingMessage(): Promise<void> {}
  sendToolListChanged(): void {}
  sendPromptListChanged(): void {}
  sendResourceListChanged(): void {}

  _offerDeclared(capabilities: Dynamic): void {
    if (capabilities?.tools) this.setToolRequestHandlers();
    if (capabilities?.resources) this.setResourceRequestHandlers();
    if (capabilities?.prompts) this.setPromptRequestHandlers();
  }

  /** The handlers for calls are set too, because servers look them up in order to wrap them. */
  _offer(capability: string, wasOffered: boolean, methods: string[]): void {
    const server = this.server;
    // After a conditional registration the handlers are only maybe set. They are then set anew.
    if (isUnknown(wasOffered)) for (const method of methods) server.removeRequestHandler(method);
    for (const method of methods) server.assertCanSetRequestHandler(method);
    server.registerCapabilities({ [capability]: { listChanged: true } });
    for (const method of methods)
      server.setRequestHandler(this._methodKey(method), server._ownHandlers[method]);
  }

  /** How `setRequestHandler` is told the method. A server may have wrapped it. */
  _methodKey(method: string): Dynamic {
    return method;
  }

  setToolRequestHandlers(): void {
    if (isSet(this._toolHandlersInitialized)) return;
    this._offer("tools", this._toolHandlersInitialized, ["tools/list", "tools/call"]);
    this._toolHandlersInitialized = true;
  }

  /** The arguments are any that the schema allows, so they need no validation. */
  _callTool(params: Fields, extra: Fields): Dynamic {
    return this.executeToolHandler(this._registeredTools[params.name], params.arguments, extra);
  }

  // Servers that dispatch calls themselves use these three, though they are private.
  executeToolHandler(tool: Fields, given: Fields, extra: Fields): Dynamic {
    const handler = tool.handler.createTask ?? tool.handler;
    return tool.inputSchema ? handler(given, extra) : handler(extra);
  }
  validateToolInput(_tool: Fields, given: Fields): Fields {
    return given;
  }
  validateToolOutput(): void {}

  setPromptRequestHandlers(): void {
    if (isSet(this._promptHandlersInitialized)) return;
    this._offer("prompts", this._promptHandlersInitialized, ["prompts/list", "prompts/get"]);
    this._promptHandlersInitialized = true;
  }

  setResourceRequestHandlers(): void {
    if (isSet(this._resourceHandlersInitialized)) return;
    this._offer("resources", this._resourceHandlersInitialized, [
      "resources/list",
      "resources/templates/list",
      "resources/read",
    ]);
    this._resourceHandlersInitialized = true;
  }

  async _listResources(extra: Fields): Promise<Fields> {
    const resources = listEnabled(this._registeredResources, (uri, resource) => ({
      uri,
      name: resource.name,
      ...resource.metadata,
    }));
    for (const template of Object.values(this._registeredResourceTemplates)) {
      const list = template.resourceTemplate.listCallback;
      if (!list) continue;
      for (const resource of (await list(extra)).resources)
        resources.push({ ...template.metadata, ...resource });
    }
    return { resources };
  }

  /** The SDK lists disabled templates too. */
  _listResourceTemplates(): Fields {
    const resourceTemplates = Object.entries(this._registeredResourceTemplates).map(
      ([name, template]) => ({
        name,
        uriTemplate: template.resourceTemplate.uriTemplate.toString(),
        ...template.metadata,
      }),
    );
    return { resourceTemplates };
  }

  _addResource(name: string, address: Dynamic, metadata: Dynamic, readCallback: Dynamic): Dynamic {
    const isTemplate = isKnown(address, "object");
    const table = isTemplate ? this._registeredResourceTemplates : this._registeredResources;
    const key = isTemplate ? name : address;
    assertNew(table, key);
    const fields = {
      name,
      title: metadata?.title,
      metadata,
      readCallback,
      resourceTemplate: isTemplate ? address : undefined,
    };
    const entry = register(table, isTemplate ? "name" : "uri", key, fields, this._reviseResource);
    this.setResourceRequestHandlers();
    return entry;
  }
}

function isSet(flag: boolean): boolean {
  return !isUnknown(flag) && flag;
}
