// A hand-written or bundled server is asked over its standard input, as a client would ask it.
import { after, attempt, idle, isUnknown, likely, unknown } from "passport:host";
import { requests, standardInput, traffic } from "../node/stdio.ts";
import { advance } from "../timers.ts";
import type { Dynamic } from "../types.ts";
import { METHODS, pagesOf, type Kind } from "./pages.ts";

const METHOD_NOT_FOUND = -32601;
const MOST_TIMERS = 50;
let lastId = requests.length;

function send(message: object): void {
  attempt(() => standardInput._receive(message));
  idle();
  runTimers(1);
}

/** Fires the timers that are no longer than this, or those until something holds. */
export function runTimers(longest?: number, isDone = (): boolean => false): void {
  for (let fired = 0; fired < MOST_TIMERS && !isDone(); fired++) {
    const hasFired = advance(longest);
    if (isUnknown(hasFired) || !hasFired) return;
  }
}

function awaitReply(id: number | undefined): Dynamic {
  let reply: Dynamic;
  runTimers(undefined, () => {
    reply = replyTo(id);
    return isUnknown(reply) || reply !== undefined;
  });
  return reply;
}

function replyTo(id: number | undefined): Dynamic {
  for (const { text: chunk, task } of traffic.written) {
    const lines = isUnknown(chunk)
      ? [chunk]
      : `${chunk}`.split("\n").filter((line) => line.startsWith("{"));
    for (const line of lines) {
      const message = JSON.parse(line);
      if (isUnknown(message) || message.id !== id || message.method !== undefined) continue;
      after(task);
      return message;
    }
  }
  return undefined;
}

export class Conversation {
  declare greeting: Dynamic;

  constructor(greeting: Dynamic) {
    this.greeting = greeting;
  }

  /** A request's result, undefined if it is declined, or an unknown. */
  ask(method: string, params: object): Dynamic {
    const isScripted = traffic.isConsumed && Object.keys(params).length === 0;
    const id = isScripted ? requests.find((request) => request.method === method)?.id : ++lastId;
    if (!isScripted) {
      traffic.written.length = 0;
      send({ jsonrpc: "2.0", id, method, params });
    }
    const reply = awaitReply(id);
    if (isUnknown(reply)) return reply;
    if (isUnknown(reply?.result) || reply?.result !== undefined) return reply.result;
    const isDeclined =
      reply?.error?.code === METHOD_NOT_FOUND || (method !== METHODS.tools && !this.offers(method));
    return isDeclined
      ? undefined
      : unknown("error", `the server gives no answer to ${method} that can be read`);
  }

  offers(method: string): boolean {
    return this.greeting.capabilities?.[method.split("/")[0]] !== undefined;
  }

  list(kind: Kind): Dynamic {
    return pagesOf(kind, (params) => this.ask(METHODS[kind], params));
  }

  info(): Dynamic {
    return this.greeting;
  }

  hearClient(): void {}

  call(name: string, given: object): void {
    const message = {
      jsonrpc: "2.0",
      id: lastId + 1,
      method: "tools/call",
      params: { name, arguments: given },
    };
    if (!traffic.isConsumed) standardInput._receive(message);
  }
}

/** A conversation, if the program reads its input and answers `initialize`. */
export function greetOverStdio(): Conversation | undefined {
  if (!isUnknown(traffic.isRead) && !traffic.isRead) return undefined;
  if (!traffic.isConsumed) send(requests[0]);
  const greeting = likely(awaitReply(requests[0].id))?.result;
  if (isUnknown(greeting) || greeting?.protocolVersion === undefined) return undefined;
  if (!traffic.isConsumed) send(requests[1]);
  return new Conversation(greeting);
}
