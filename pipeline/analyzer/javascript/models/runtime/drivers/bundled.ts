// A bundled SDK is evaluated as it stands. Minifiers keep property names, so its servers can be found by them.
import {
  attempt,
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

const adopted = new Map<object, Bundled>();

class Bundled {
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
    const handler = this.server._requestHandlers.get(method) ?? this.server.fallbackRequestHandler;
    if (!isUnknown(handler) && handler === undefined) return undefined;
    const signal = new AbortController().signal;
    const ignore = async (): Promise<void> => {};
    const context = {
      signal,
      requestId: 1,
      sendNotification: ignore,
      mcpReq: { id: 1, method, signal, notify: ignore },
    };
    return handler({ jsonrpc: "2.0", id: 1, method, params }, context);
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
    adopted.set(server, handle);
    noteBundled("@modelcontextprotocol/sdk");
    registerServer(handle);
    if (isConnected) serve(handle, wire ? "stdio" : name);
  }
}
