import { unknown } from "passport:host";
import type { Callback, Dynamic } from "../types.ts";

// Old-style subclasses may never call the constructor.
function listenersOf(emitter: EventEmitter, name: unknown): Callback[] {
  const all = (emitter._listeners ??= new Map());
  if (!all.has(name)) all.set(name, []);
  return all.get(name);
}

export class EventEmitter {
  declare _listeners?: Map<unknown, Dynamic>;
  static defaultMaxListeners = 10;

  on(name: unknown, listener: Callback): this {
    listenersOf(this, name).push(listener);
    return this;
  }

  addListener(name: unknown, listener: Callback): this {
    return this.on(name, listener);
  }
  prependListener(name: unknown, listener: Callback): this {
    return this.on(name, listener);
  }

  once(name: unknown, listener: Callback): this {
    const single = (...values: unknown[]): unknown => {
      this.off(name, single);
      return listener.apply(this, values);
    };
    return this.on(name, single);
  }

  off(name: unknown, listener: Callback): this {
    const others = listenersOf(this, name).filter((other) => other !== listener);
    this._listeners?.set(name, others);
    return this;
  }

  removeListener(name: unknown, listener: Callback): this {
    return this.off(name, listener);
  }

  removeAllListeners(name?: unknown): this {
    if (name === undefined) this._listeners?.clear();
    else this._listeners?.delete(name);
    return this;
  }

  emit(name: unknown, ...values: unknown[]): boolean {
    const listeners = this.listeners(name);
    for (const listener of listeners) listener.apply(this, values);
    return listeners.length > 0;
  }

  listeners(name: unknown): Callback[] {
    return [...listenersOf(this, name)];
  }
  listenerCount(name: unknown): number {
    return listenersOf(this, name).length;
  }
  setMaxListeners(): this {
    return this;
  }
  getMaxListeners(): number {
    return EventEmitter.defaultMaxListeners;
  }
}

export async function once(): Promise<Dynamic> {
  return unknown("run_time_input", "waits for an event");
}

export function setMaxListeners(): void {}

export default EventEmitter;
