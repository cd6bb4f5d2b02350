// A bundled SDK is evaluated as it stands. Minifiers keep property names, so its servers can be found by them.
import { hearClient } from "./client.ts";
import {
  attempt,
  captured,
  isUnknown,
  likely,
  noteBundled,
  objectsWith,
  registerServer,
  serve,
  type TransportName,
} from "passport:host";
import type { Dynamic } from "../types.ts";
import { METHODS, pagesOf, type Kind } from "./pages.ts";
import type { Conversation } from "./stdio.ts";

const CALL = "tools/call";

const adopted = new Map<object, Bundled>();

function contextOf(method: string): object {
  const signal = new AbortController().signal;
  const ignore = async (): Promise<void> => {};
  return {
    signal,
    requestId: 1,
    sendNotification: ignore,
    mcpReq: { id: 1, method, signal, notify: ignore },
  };
}

/** `setRequestHandler(schema, handler)` wraps the handler in a validation of the request. */
function unwrapped(handler: Dynamic): Dynamic {
  const kept = captured(handler).filter((value) => !isUnknown(value));
  const isMethod = (schema: Dynamic): boolean => {
    const literal = typeof schema === "object" ? schema?.shape?.method : undefined;
    return schema === CALL || literal?.value === CALL;
  };
  const at = kept.findIndex((value, at) => isMethod(value) && typeof kept[at + 1] === "function");
  return at < 0 ? handler : unwrapped(kept[at + 1]);
}

class Bundled {
  /** The high-level server around it, if there is one. */
  declare owner?: Dynamic;
  declare server: Dynamic;
  declare conversation?: Conversation;
  isGreeted = false;

  constructor(server: Dynamic, conversation?: Conversation) {
    this.server = server;
    this.conversation = conversation;
  }

  /** The wire is the truth. Where unknowns garble it, or there is none, the handler is called directly. */
  async ask(method: string, params: object): Promise<Dynamic> {
    if (this.conversation) {
      const result = this.conversation.ask(method, params);
      if (!isUnknown(result)) return result;
    }
    const handler = this.handlerOf(method);
    if (!isUnknown(handler) && handler === undefined) return undefined;
    return handler({ jsonrpc: "2.0", id: 1, method, params }, contextOf(method));
  }

  call(name: string, given: object): Dynamic {
    const tool = this.owner?._registeredTools[name];
    const handler = tool?.handler ?? tool?.callback;
    // The bundle's own validation of unknown arguments is long, and has no effect.
    if (typeof handler !== "function") {
      const request = { method: CALL, params: { name, arguments: given } };
      return unwrapped(this.handlerOf(CALL))(request, contextOf(CALL));
    }
    return tool.inputSchema ? handler(given, contextOf(CALL)) : handler(contextOf(CALL));
  }

  hearClient(): void {
    hearClient(this.server);
  }

  handlerOf(method: string): Dynamic {
    return this.server._requestHandlers.get(method) ?? this.server.fallbackRequestHandler;
  }

  list(kind: Kind): Dynamic {
    if (!this.isGreeted && !this.conversation) {
      this.isGreeted = true;
      this.server._clientCapabilities = {};
      this.server._clientVersion = { name: "mcp-passport", version: "1.0.0" };
      attempt(() => this.server.oninitialized?.());
    }
    return pagesOf(kind, (params) => this.ask(METHODS[kind], params));
  }

  info(): Dynamic {
    return (
      this.conversation?.info() ?? {
        serverInfo: this.server._serverInfo,
        instructions: this.server._instructions || undefined,
      }
    );
  }
}

function transportName(transport: Dynamic): TransportName | undefined {
  if (isUnknown(transport)) return undefined;
  if (Object.hasOwn(transport, "_stdin")) return "stdio";
  if (Object.hasOwn(transport, "_endpoint")) return "sse";
  return Object.hasOwn(transport, "_streamMapping") ||
    Object.hasOwn(transport, "_webStandardTransport")
    ? "streamable-http"
    : undefined;
}

export function adoptBundledServers(conversation?: Conversation): void {
  for (const server of objectsWith("_requestHandlers")) {
    const isModelled = Object.hasOwn(server, "_visitor");
    if (isModelled || !Object.hasOwn(server, "_serverInfo")) continue;
    const transport = likely(server._transport);
    const isConnected = isUnknown(transport) || transport !== undefined;
    const name = isConnected ? transportName(transport) : undefined;
    const wire = isConnected && (name ?? "stdio") === "stdio" ? conversation : undefined;
    const handle = adopted.get(server) ?? new Bundled(server, wire);
    handle.owner = objectsWith("_registeredTools").find((owner) => owner.server === server);
    adopted.set(server, handle);
    noteBundled("@modelcontextprotocol/sdk");
    registerServer(handle);
    if (isConnected) serve(handle, wire ? "stdio" : name);
  }
}
