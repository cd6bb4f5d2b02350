import type { Callback, Dynamic } from "./types.ts";

export const collectionMethods = {
  forEach(this: Map<Dynamic, Dynamic>, visit: Callback, self?: unknown): void {
    if (this instanceof Set) for (const item of this) visit.call(self, item, item, this);
    else for (const [key, value] of this) visit.call(self, value, key, this);
  },
  [Symbol.iterator](this: Map<Dynamic, Dynamic>): Iterable<Dynamic> {
    return [...this].values();
  },
  get [Symbol.toStringTag](): string {
    return this instanceof Set ? "Set" : "Map";
  },
};

export const setMethods = {
  union(this: Set<Dynamic>, other: Set<Dynamic>): Set<Dynamic> {
    return new Set([...this, ...other]);
  },
  intersection(this: Set<Dynamic>, other: Set<Dynamic>): Set<Dynamic> {
    return new Set([...this].filter((item) => other.has(item)));
  },
  difference(this: Set<Dynamic>, other: Set<Dynamic>): Set<Dynamic> {
    return new Set([...this].filter((item) => !other.has(item)));
  },
};

export const iteratorMethods = {
  [Symbol.iterator](): Dynamic {
    return this;
  },
  [Symbol.asyncIterator](): Dynamic {
    return this;
  },
  toArray(this: Iterable<Dynamic>): Dynamic[] {
    return [...this];
  },
  return(value: unknown): IteratorResult<unknown> {
    return { value, done: true };
  },
};
