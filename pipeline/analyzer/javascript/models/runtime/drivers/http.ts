// A server that speaks the protocol by hand over HTTP is asked through its request handlers.
import { attempt, converse, idle, isUnknown, noteMessage, partOf, unknown } from "passport:host";
import type { TransportName } from "passport:host";
import { Buffer } from "../node/buffer.ts";
import type { Callback, Dynamic } from "../types.ts";

const SENDERS = ["json", "send", "end", "write", "body", "text", "response"];
const SETTERS = ["status", "code", "set", "header", "setHeader", "writeHead", "type", "on"];

/** Stands for the response of Node, Express, Fastify and Hapi. */
function newResponse(): Dynamic {
  const response: Dynamic = { headersSent: false, writableEnded: false };
  for (const name of SETTERS) response[name] = () => response;
  for (const name of SENDERS) {
    response[name] = (message: unknown) => {
      noteMessage(message);
      return response;
    };
  }
  return partOf(response, "express()");
}

/** Stands for their request, for that of `fetch`, and for the context of Koa and Hono. */
function newRequest(text: string): Dynamic {
  const body = JSON.parse(text);
  const request: Dynamic = {
    method: "POST",
    body,
    payload: body,
    json: (answer?: unknown) => (answer === undefined ? Promise.resolve(body) : answer),
    text: () => Promise.resolve(text),
    clone: () => request,
    setEncoding: () => request,
    on: (name: string, listener: Callback) => {
      if (name === "data") listener(Buffer.from(text));
      if (name === "end") listener();
      return request;
    },
    [Symbol.asyncIterator]: () => [Buffer.from(text)].values(),
  };
  request.once = request.on;
  request.req = request.request = request.raw = request;
  return partOf(request, "express()");
}

function post(handler: Callback, text: string): void {
  const request = newRequest(text);
  attempt(async () => {
    noteMessage(await handler(request, newResponse(), () => undefined));
    noteMessage(request.body);
  });
  idle();
}

/** The handlers that a platform would find among an entry point's exports. */
export function exportedHandlers(exports: Dynamic): Callback[] {
  if (isUnknown(exports) || Object(exports) !== exports) return [];
  const main = exports.default ?? exports;
  if (isUnknown(main)) return [];
  const isFunction = (value: unknown): boolean => !isUnknown(value) && typeof value === "function";
  // A default export that takes less is a function that starts the server.
  const takesResponse = isFunction(main) && main.length > 1;
  const handlers = [exports.POST, exports.handler, takesResponse && main].filter(isFunction);
  const variables = unknown("configuration", "depends on the worker's variables");
  const fetch = (request: Dynamic): Dynamic => main.fetch(request, variables, variables);
  return isFunction(main.fetch) ? [...handlers, fetch] : handlers;
}

/** Gives whether one of the handlers answers as a server. */
export function askOverHttp(handlers: Callback[], transport: TransportName): boolean {
  for (const handler of handlers)
    if (converse((text) => post(handler, text), transport)) return true;
  return false;
}
