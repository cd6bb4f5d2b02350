// The web platform's globals that start-up code touches.
import { isUnknown, noteCall, partOf, unknownOf, unfollowed } from "passport:host";
import { Buffer } from "./node/buffer.ts";
import { standardOutput } from "./node/stdio.ts";
import type { Callback, Dynamic } from "./types.ts";

function ignore(): void {}

export const console = partOf(
  {
    log: (line: unknown): boolean => standardOutput.write(line),
    info: ignore,
    warn: ignore,
    error: ignore,
    debug: ignore,
    trace: ignore,
    dir: ignore,
    table: ignore,
    assert: ignore,
    group: ignore,
    groupEnd: ignore,
    time: ignore,
    timeEnd: ignore,
  },
  "console",
);

function cloned(value: Dynamic, copies: Map<object, Dynamic>): Dynamic {
  if (isUnknown(value) || typeof value !== "object" || value === null) return value;
  const earlier = copies.get(value);
  if (!isUnknown(earlier) && earlier !== undefined) return earlier;
  if (value instanceof RegExp) return new RegExp(value);
  if (value instanceof Date) return new Date(value);
  const copy: Dynamic = Array.isArray(value)
    ? []
    : value instanceof Map
      ? new Map()
      : value instanceof Set
        ? new Set()
        : {};
  copies.set(value, copy);
  if (Array.isArray(value)) for (const item of value) copy.push(cloned(item, copies));
  else if (value instanceof Map)
    for (const [key, item] of value) copy.set(cloned(key, copies), cloned(item, copies));
  else if (value instanceof Set) for (const item of value) copy.add(cloned(item, copies));
  else for (const [key, field] of Object.entries(value)) copy[key] = cloned(field, copies);
  return copy;
}

export function structuredClone(value: unknown): Dynamic {
  return cloned(value, new Map());
}

export async function fetch(...given: unknown[]): Promise<Dynamic> {
  const response = unknownOf("fetch()", "run_time_input", "comes from the network");
  return noteCall("fetch", response, ...given);
}

export class AbortController {
  #listeners: Callback[] = [];
  signal = partOf(
    {
      aborted: false,
      addEventListener: (_: string, listener: Callback): void => {
        if (!this.#listeners.includes(listener)) this.#listeners.push(listener);
      },
      removeEventListener: (_: string, listener: Callback): void => {
        this.#listeners = this.#listeners.filter((other) => other !== listener);
      },
      throwIfAborted: ignore,
    },
    "AbortSignal()",
  );

  abort(): void {
    this.signal.aborted = true;
    for (const listener of this.#listeners.splice(0)) listener({ type: "abort" });
  }
}

export class ArrayBuffer {
  static isView = Buffer.isBuffer;

  constructor(_length?: number, options?: unknown) {
    if (options !== undefined) unfollowed("a buffer that can be resized");
  }
}
partOf(ArrayBuffer.prototype, "ArrayBuffer()");

export class WeakRef {
  declare _target: unknown;

  constructor(target: unknown) {
    this._target = target;
  }

  deref(): unknown {
    return this._target;
  }
}

export class TextEncoder {
  encode(text: string): Buffer {
    return Buffer.from(text);
  }
}

export class TextDecoder {
  decode(bytes?: Buffer): string {
    return bytes === undefined ? "" : bytes.toString();
  }
}
