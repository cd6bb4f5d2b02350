// Written with `for…of`, which copes with entries that may be absent and with unknown conditions.
import { isUnknown, orderedLike } from "passport:host";
import type { Callback, Dynamic } from "./types.ts";

function bound(callback: Callback, self: unknown): Callback {
  return self === undefined ? callback : callback.bind(self);
}

/** Where a position that may count from the end falls. */
function within(items: unknown[], position: number): number {
  return position < 0 ? Math.max(items.length + position, 0) : Math.min(position, items.length);
}

function flatten(items: Dynamic[], depth: number, into: Dynamic[]): Dynamic[] {
  for (const item of items) {
    if (depth > 0 && Array.isArray(item)) flatten(item, depth - 1, into);
    else into.push(item);
  }
  return into;
}

export const arrayMethods = {
  forEach(this: Dynamic[], callback: Callback, self?: unknown): void {
    const visit = bound(callback, self);
    let position = 0;
    for (const item of this) visit(item, position++, this);
  },
  map(this: Dynamic[], callback: Callback, self?: unknown): Dynamic[] {
    const convert = bound(callback, self);
    const result = [];
    let position = 0;
    for (const item of this) result.push(convert(item, position++, this));
    return orderedLike(result, this);
  },
  filter(this: Dynamic[], callback: Callback, self?: unknown): Dynamic[] {
    const keeps = bound(callback, self);
    const result = [];
    let position = 0;
    for (const item of this) if (keeps(item, position++, this)) result.push(item);
    return orderedLike(result, this);
  },
  find(this: Dynamic[], callback: Callback, self?: unknown): Dynamic {
    const matches = bound(callback, self);
    let position = 0;
    for (const item of this) if (matches(item, position++, this)) return item;
    return undefined;
  },
  findIndex(this: Dynamic[], callback: Callback, self?: unknown): number {
    const matches = bound(callback, self);
    let position = 0;
    for (const item of this) if (matches(item, position++, this)) return position - 1;
    return -1;
  },
  findLast(this: Dynamic[], callback: Callback, self?: unknown): Dynamic {
    const matches = bound(callback, self);
    let position = this.length;
    for (const item of [...this].reverse()) if (matches(item, --position, this)) return item;
    return undefined;
  },
  findLastIndex(this: Dynamic[], callback: Callback, self?: unknown): number {
    const matches = bound(callback, self);
    let position = this.length;
    for (const item of [...this].reverse()) if (matches(item, --position, this)) return position;
    return -1;
  },
  lastIndexOf(this: Dynamic[], wanted: unknown, from = Infinity): number {
    const last = from < 0 ? this.length + from : from;
    return arrayMethods.findLastIndex.call(
      this,
      (item, position) => item === wanted && position <= last,
    );
  },
  some(this: Dynamic[], callback: Callback, self?: unknown): boolean {
    const matches = bound(callback, self);
    let position = 0;
    for (const item of this) if (matches(item, position++, this)) return true;
    return false;
  },
  every(this: Dynamic[], callback: Callback, self?: unknown): boolean {
    const matches = bound(callback, self);
    let position = 0;
    for (const item of this) if (!matches(item, position++, this)) return false;
    return true;
  },
  reduce(this: Dynamic[], combine: Callback, ...start: Dynamic[]): Dynamic {
    let position = 1 - start.length;
    const items = [...this];
    let total = position === 0 ? start[0] : items[0];
    for (const item of items.slice(position)) total = combine(total, item, position++, this);
    return total;
  },
  reduceRight(this: Dynamic[], combine: Callback, ...start: [Dynamic]): Dynamic {
    return [...this]
      .reverse()
      .reduce((total, item, step) => combine(total, item, this.length - 1 - step, this), ...start);
  },
  flat(this: Dynamic[], depth = 1): Dynamic[] {
    return flatten(this, depth, []);
  },
  flatMap(this: Dynamic[], convert: Callback, self?: unknown): Dynamic[] {
    return orderedLike(flatten(this.map(convert, self), 1, []), this);
  },
  concat(this: Dynamic[], ...more: Dynamic[]): Dynamic[] {
    const result = [...this];
    for (const part of more) {
      if (Array.isArray(part)) result.push(...part);
      else result.push(part);
    }
    return result;
  },
  at(this: Dynamic[], position: number): Dynamic {
    return this[position < 0 ? this.length + position : position];
  },
  fill(this: Dynamic[], value: unknown, start = 0, end = this.length): Dynamic[] {
    const stop = within(this, end);
    for (let position = within(this, start); position < stop; position++) this[position] = value;
    return this;
  },
  copyWithin(this: Dynamic[], target: number, start?: number, end?: number): Dynamic[] {
    const first = within(this, target);
    const copied = this.slice(start, end).slice(0, this.length - first);
    this.splice(first, copied.length, ...copied);
    return this;
  },
  keys(this: Dynamic[]): Iterable<number> {
    return this.map((_, position) => position).values();
  },
  entries(this: Dynamic[]): Iterable<Dynamic[]> {
    return this.map((item, position) => [position, item]).values();
  },
  toSorted(this: Dynamic[], order?: Callback): Dynamic[] {
    return [...this].sort(order);
  },
  toReversed(this: Dynamic[]): Dynamic[] {
    return [...this].reverse();
  },
  with(this: Dynamic[], position: number, value: unknown): Dynamic[] {
    const copy = [...this];
    copy.splice(position, 1, value);
    return copy;
  },
  [Symbol.iterator](this: Dynamic[]): Iterable<Dynamic> {
    return this.values();
  },
};

export const arrayStatics = {
  of: (...items: Dynamic[]): Dynamic[] => items,
  from(source: Dynamic, convert?: Callback, self?: unknown): Dynamic[] {
    const isCounted =
      !isUnknown(source) && typeof source === "object" && source[Symbol.iterator] === undefined;
    const items = isCounted
      ? new Array(source.length ?? 0).map((_, position) => source[position])
      : [...source];
    return convert ? items.map((item, position) => convert.call(self, item, position)) : items;
  },
};
