// The low-level `Server` of both generations of the SDK, with its real private names.
import { isUnknown, registerServer, serve, unknown } from "passport:host";
import { isGiven, isKnown, isRecord, type Dynamic, type Fields } from "../shared/values.ts";
import { ErrorCode, LATEST_PROTOCOL_VERSION } from "./constants.ts";
import { InMemoryTransport, Transport } from "./transports.ts";
import { Visitor } from "./visitor.ts";

/** The first generation names a method by a zod schema of its request, the second by a text. */
function methodOf(schema: Dynamic): string {
  if (isKnown(schema, "string")) return schema;
  const literal = schema.shape.method;
  return literal.value;
}

function fromClient(): Dynamic {
  return unknown("run_time_input", "the answer of a client");
}

export function mergeCapabilities(base: Dynamic, more: Dynamic): Dynamic {
  const merged = { ...base };
  for (const key of Object.keys(more)) {
    if (more[key] !== undefined)
      merged[key] = isRecord(merged[key]) ? { ...merged[key], ...more[key] } : more[key];
  }
  return merged;
}

export class Protocol {
  declare _transport?: Dynamic;
  declare _pending?: Promise<Dynamic>;
  /** A request schema that is not known. Those of the lists are, so it counts only if no tools are offered. */
  declare _unknownMethod?: Dynamic;
  declare fallbackRequestHandler?: Dynamic;
  _requestHandlers = new Map<string, Dynamic>();
  /** Those of an `McpServer`. Each conditional registration sets them anew, and adds no alternative. */
  _ownHandlers: Fields = {};
  _notificationHandlers = new Map<string, Dynamic>();

  get transport(): Dynamic {
    return this._transport;
  }

  setRequestHandler(schema: Dynamic, handler: Dynamic, paramsHandler?: Dynamic): void {
    if (isUnknown(schema)) {
      this._unknownMethod = schema;
      return;
    }
    const method = methodOf(schema);
    const takesParams = paramsHandler !== undefined;
    const isOwn =
      isKnown(handler, "function") &&
      isKnown(method, "string") &&
      handler === this._ownHandlers[method];
    const wrapped = async (request: Fields, extra: Dynamic): Promise<Dynamic> =>
      takesParams ? paramsHandler(request.params, extra) : handler(request, extra);
    this._requestHandlers.set(method, isOwn ? handler : wrapped);
  }

  setNotificationHandler(schema: Dynamic, handler: Dynamic): void {
    if (!isUnknown(schema)) this._notificationHandlers.set(methodOf(schema), handler);
  }

  removeRequestHandler(method: string): void {
    this._requestHandlers.delete(method);
  }
  removeNotificationHandler(method: string): void {
    this._notificationHandlers.delete(method);
  }

  assertCanSetRequestHandler(method: string): void {
    if (this._requestHandlers.has(method)) throw new Error(`${method} already has a handler`);
  }

  async request(): Promise<Dynamic> {
    return fromClient();
  }
  async notification(): Promise<void> {}
  async close(): Promise<void> {
    this._transport = undefined;
  }

  /** The result of a request, or undefined if its method is not offered. */
  async _answer(request: Fields): Promise<Dynamic> {
    const handler = this._requestHandlers.get(request.method) ?? this.fallbackRequestHandler;
    if (!isUnknown(handler) && handler === undefined)
      return request.method === "tools/list" ? this._unknownMethod : undefined;
    const signal = {
      aborted: false,
      addEventListener(): void {},
      removeEventListener(): void {},
      throwIfAborted(): void {},
    };
    const mcpReq = {
      id: request.id,
      method: request.method,
      signal,
      notify: this.notification,
      send: this.request,
      log: this.notification,
    };
    try {
      return await handler(request, {
        signal,
        requestId: request.id,
        sendNotification: this.notification,
        sendRequest: this.request,
        mcpReq,
      });
    } catch (error) {
      if ((error as Dynamic)?.code === ErrorCode.MethodNotFound) return undefined;
      throw error;
    }
  }

  async _notify(notification: Fields): Promise<void> {
    await this._notificationHandlers.get(notification.method)?.(notification);
  }

  async _answerOverTransport(request: Fields): Promise<Dynamic> {
    const result = await this._answer(request);
    if (result !== undefined)
      await this._transport.send({ jsonrpc: "2.0", id: request.id, result });
    return result;
  }
}

export class Server extends Protocol {
  declare _serverInfo: Dynamic;
  declare _capabilities: Dynamic;
  declare _instructions: Dynamic;
  declare _clientCapabilities?: Fields;
  declare _clientVersion?: Fields;
  declare _visitor: Visitor;
  declare oninitialized?: () => void;

  constructor(serverInfo: Dynamic, options?: Dynamic) {
    super();
    this._serverInfo = serverInfo;
    this._capabilities = options?.capabilities ?? {};
    this._instructions = options?.instructions;
    this._requestHandlers.set("initialize", (request: Fields) => this._oninitialize(request));
    this._notificationHandlers.set("notifications/initialized", () => this.oninitialized?.());
    this._visitor = new Visitor(this);
    registerServer(this._visitor);
  }

  async connect(transport: Dynamic): Promise<void> {
    this._transport = transport;
    const isModelled = !isUnknown(transport) && transport instanceof Transport;
    if (isModelled) {
      const earlier = transport.onmessage;
      transport.onmessage = (request, extra) => {
        earlier?.(request, extra);
        this._pending = this._answerOverTransport(request);
      };
      if (transport instanceof InMemoryTransport) return;
    }
    serve(this._visitor, isModelled ? (transport._kind as Dynamic) : undefined);
  }

  registerCapabilities(capabilities: Dynamic): void {
    if (this._transport) throw new Error("capabilities cannot be registered after connecting");
    this._capabilities = mergeCapabilities(this._capabilities, capabilities);
  }

  _greeting(): Fields {
    return {
      protocolVersion: LATEST_PROTOCOL_VERSION,
      capabilities: this._capabilities,
      serverInfo: this._serverInfo,
      instructions: isGiven(this._instructions) ? this._instructions : undefined,
    };
  }

  async _oninitialize(request: Fields): Promise<Fields> {
    this._clientCapabilities = request.params.capabilities;
    this._clientVersion = request.params.clientInfo;
    return this._greeting();
  }

  getCapabilities(): Dynamic {
    return this._capabilities;
  }
  getClientCapabilities(): Fields | undefined {
    return this._clientCapabilities;
  }
  getClientVersion(): Fields | undefined {
    return this._clientVersion;
  }
  getNegotiatedProtocolVersion(): string | undefined {
    return this._clientVersion && LATEST_PROTOCOL_VERSION;
  }
  async ping(): Promise<Fields> {
    return {};
  }
  async createMessage(): Promise<Dynamic> {
    return fromClient();
  }
  async elicitInput(): Promise<Dynamic> {
    return fromClient();
  }
  async listRoots(): Promise<Dynamic> {
    return fromClient();
  }
  async sendLoggingMessage(): Promise<void> {}
  async sendResourceUpdated(): Promise<void> {}
  async sendResourceListChanged(): Promise<void> {}
  async sendToolListChanged(): Promise<void> {}
  async sendPromptListChanged(): Promise<void> {}
}
