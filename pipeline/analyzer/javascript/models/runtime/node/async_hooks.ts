import type { Callback } from "../types.ts";

export class AsyncLocalStorage {
  _store: unknown;

  getStore(): unknown {
    return this._store;
  }
  enterWith(store: unknown): void {
    this._store = store;
  }

  run(store: unknown, action: Callback, ...values: unknown[]): unknown {
    const outer = this._store;
    this._store = store;
    try {
      return action(...values);
    } finally {
      this._store = outer;
    }
  }
}
