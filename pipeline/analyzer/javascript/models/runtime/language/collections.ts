import { install, iteratorPrototype, unmodelledUse } from "passport:host";
import type { Callback, Dynamic } from "../types.ts";
import { callable } from "./checks.ts";

/** A method of two sets. Other objects that are like one are not modelled. */
function combined(
  own: unknown,
  other: unknown,
  combine: (a: Set<Dynamic>, b: Set<Dynamic>) => Dynamic[],
): Set<Dynamic> {
  const arePlain = [own, other].every(
    (set) => Object.getPrototypeOf(Object(set)) === Set.prototype,
  );
  if (!arePlain) return unmodelledUse("combining what is no plain set", [own, other]);
  return new Set(combine(own as Set<Dynamic>, other as Set<Dynamic>));
}

export const setMethods = {
  union(other: unknown): Set<Dynamic> {
    return combined(this, other, (a, b) => [...a, ...b]);
  },
  intersection(other: unknown): Set<Dynamic> {
    return combined(this, other, (a, b) =>
      a.size <= b.size
        ? [...a].filter((item) => b.has(item))
        : [...b].filter((item) => a.has(item)),
    );
  },
  difference(other: unknown): Set<Dynamic> {
    return combined(this, other, (a, b) => [...a].filter((item) => !b.has(item)));
  },
};

function* mapped(items: Iterable<Dynamic>, callback: Callback): Iterable<Dynamic> {
  let position = 0;
  for (const item of items) yield callback(item, position++);
}

function* filtered(items: Iterable<Dynamic>, callback: Callback): Iterable<Dynamic> {
  let position = 0;
  for (const item of items) if (callback(item, position++)) yield item;
}

export const iteratorMethods = {
  toArray(this: Iterable<Dynamic>): Dynamic[] {
    return [...this];
  },
  map(this: Iterable<Dynamic>, callback: Callback): Iterable<Dynamic> {
    return mapped(this, callable(callback));
  },
  filter(this: Iterable<Dynamic>, callback: Callback): Iterable<Dynamic> {
    return filtered(this, callable(callback));
  },
  forEach(this: Iterable<Dynamic>, callback: Callback): void {
    const visit = callable(callback);
    let position = 0;
    for (const item of this) visit(item, position++);
  },
  find(this: Iterable<Dynamic>, callback: Callback): Dynamic {
    const matches = callable(callback);
    let position = 0;
    for (const item of this) if (matches(item, position++)) return item;
    return undefined;
  },
  some(this: Iterable<Dynamic>, callback: Callback): boolean {
    const matches = callable(callback);
    let position = 0;
    for (const item of this) if (matches(item, position++)) return true;
    return false;
  },
  every(this: Iterable<Dynamic>, callback: Callback): boolean {
    const matches = callable(callback);
    return !iteratorMethods.some.call(this, (item, position) => !matches(item, position));
  },
};

export function Iterator(): void {
  if (new.target === undefined || new.target === Iterator) throw new TypeError("abstract class");
}
Iterator.prototype = iteratorPrototype;
install(Iterator, { from: (source: unknown) => unmodelledUse("`Iterator.from`", [source]) });
install(iteratorPrototype, { constructor: Iterator });
