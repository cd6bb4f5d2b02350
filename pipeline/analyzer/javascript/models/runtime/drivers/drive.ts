// After a package's top level has run: does whatever else it takes to get to a server.
import {
  attempt,
  createRequire,
  defer,
  entryPath,
  expectsConversation,
  hasServer,
  idle,
  isServing,
  isUnknown,
  serve,
  takeDeferred,
  unknownOf,
} from "passport:host";
import { leaveTimers } from "../timers.ts";
import { traffic } from "../node/stdio.ts";
import type { Callback, Dynamic } from "../types.ts";
import { adoptBundledServers } from "./bundled.ts";
import { askOverHttp, exportedHandlers } from "./http.ts";
import { greetOverStdio, runTimers } from "./stdio.ts";

const MOST_ROUNDS = 4;
const MOST_CALLBACKS = 200;
const STARTERS =
  /^(default|main|start|run|serve|(create|build|make|start|run|init|setup|get)\w*(Server|Mcp\w*|MCP\w*))$/;

function isListening(): boolean {
  const isRead = traffic.isRead;
  return isServing() || isUnknown(isRead) || isRead;
}

function hasFoundServer(): boolean {
  idle();
  runTimers(1);
  if (!isListening()) runTimers(undefined, isListening);
  if (!isServing()) {
    const conversation = greetOverStdio();
    adoptBundledServers(conversation);
    if (conversation && !isServing()) serve(conversation, "stdio");
  }
  return isServing();
}

/** Request handlers and the like, which something without a model would call. */
function callDeferred(): boolean {
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const callbacks = takeDeferred().slice(-MOST_CALLBACKS);
    if (callbacks.length === 0) break;
    for (const callback of callbacks) {
      const request = unknownOf("http()", "run_time_input", "comes with a request");
      attempt(() => callback(request, request, () => undefined));
      if (isServing()) return true;
    }
    if (hasFoundServer()) return true;
  }
  return false;
}

/** A library's entry point hands its server to a host, such as a platform that calls the default export. */
function callExports(exports: Dynamic): void {
  if (isUnknown(exports) || Object(exports) !== exports) return;
  const candidates: [string, Callback][] =
    typeof exports === "function" ? [["default", exports]] : Object.entries(exports);
  for (const [name, start] of candidates) {
    if (isUnknown(name) || isUnknown(start) || typeof start !== "function" || !STARTERS.test(name))
      continue;
    attempt(() => (start.length === 0 ? start() : start({ config: {} })));
    if (hasFoundServer() || hasServer()) return;
  }
}

/** A server that answers only once its other handlers have run does so on a stream. */
function callHandlers(exports: Dynamic): boolean {
  const deferred = takeDeferred();
  const handlers = [...deferred, ...(hasServer() ? [] : exportedHandlers(exports))];
  handlers.forEach((callback) => defer(callback));
  if (!expectsConversation() || hasServer()) return callDeferred();
  return askOverHttp(handlers, "streamable-http") || callDeferred() || askOverHttp(handlers, "sse");
}

/** xmcp builds a server from the folders beside its settings. */
function buildByConvention(exports: Dynamic): void {
  const root = entryPath().replace(/\/xmcp\.config\.ts$/, "");
  if (root !== entryPath())
    void createRequire(entryPath())("xmcp/build").build(exports.default, root);
}

export function drive(exports: Dynamic): void {
  buildByConvention(exports);
  if (!hasFoundServer() && !callHandlers(exports) && !hasServer()) callExports(exports);
  idle();
  leaveTimers();
}
