import { isUnknown } from "passport:host";
import type { Dynamic } from "../../shared/values.ts";

export class Registry {
  _map = new Map<Dynamic, Dynamic>();

  _own(schema: Dynamic): Dynamic {
    return this._map.get(schema);
  }
  has(schema: Dynamic): boolean {
    return this._own(schema) !== undefined;
  }

  add(schema: Dynamic, meta?: Dynamic): this {
    this._map.set(schema, meta);
    return this;
  }

  remove(schema: Dynamic): this {
    return this.add(schema, undefined);
  }

  /** A copy inherits the metadata of its original, except the id. */
  get(schema: Dynamic): Dynamic {
    const own = this._own(schema);
    const parent = schema._zod.parent;
    const inherited = parent === undefined ? undefined : this.get(parent);
    if (isUnknown(own)) return own;
    if (isUnknown(inherited)) return inherited;
    if (inherited === undefined) return own;
    const merged = { ...inherited };
    delete merged.id;
    return Object.assign(merged, own);
  }
}

/**
 * Keeps metadata on the schema itself. In a shared table, whatever is added under an unknown
 * condition would be only maybe present, and a conditional tool would lose its descriptions.
 */
class GlobalRegistry extends Registry {
  override _own(schema: Dynamic): Dynamic {
    const internals = schema._zod;
    if (internals.version === undefined) return internals.meta;
    // A bundled copy of the real zod, which alone has a version, publishes its registry here.
    return (globalThis as Dynamic).__zod_globalRegistry?._map.get(schema);
  }

  override add(schema: Dynamic, meta?: Dynamic): this {
    schema._zod.meta = meta;
    return this;
  }
}

export const globalRegistry = new GlobalRegistry();
