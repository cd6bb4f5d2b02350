// Written with `for…of`, which copes with entries that may be absent and with unknown conditions.
import {
  checkSpecies,
  elements,
  hole,
  isUnknown,
  orderedLike,
  refuse,
  unmodelledUse,
  withHoles,
} from "passport:host";
import type { Callback, Dynamic } from "../types.ts";
import { callable, lengthOf, toInteger, toObject } from "./checks.ts";

/** Where a position that may count from the end falls. */
function within(length: number, given: unknown): number {
  const position = toInteger(given);
  return position < 0 ? Math.max(length + position, 0) : Math.min(position, length);
}

function filled(element: unknown): Dynamic {
  return element === hole ? undefined : element;
}

function copy(items: Dynamic): Dynamic[] {
  const result = [];
  for (const item of elements(items)) result.push(filled(item));
  return result;
}

function flatten(items: Dynamic[], depth: number, into: Dynamic[]): Dynamic[] {
  for (const item of elements(items)) {
    if (depth > 0 && Array.isArray(item)) flatten(item, depth - 1, into);
    else if (item !== hole) into.push(item);
  }
  return into;
}

/** The position of the last item that matches, or -1. */
function lastMatch(items: Dynamic, callback: Callback, self: unknown): number {
  let position = lengthOf(items);
  const matches = callable(callback, self);
  while (position-- > 0) if (matches(items[position], position, items)) return position;
  return -1;
}

function isSpread(part: Dynamic): boolean {
  if (isUnknown(part) || Object(part) !== part) return Array.isArray(part);
  const wish = part[Symbol.isConcatSpreadable];
  return wish === undefined ? Array.isArray(part) : wish;
}

export const arrayMethods = {
  forEach(callback: Callback, self?: unknown): void {
    const items = toObject(this);
    const all = elements(items);
    const visit = callable(callback, self);
    let position = 0;
    for (const item of all) {
      if (item !== hole) visit(item, position, items);
      position++;
    }
  },
  map(callback: Callback, self?: unknown): Dynamic[] {
    const items = toObject(this);
    const all = elements(items);
    const convert = callable(callback, self);
    checkSpecies(items);
    const result = [];
    let position = 0;
    for (const item of all) {
      result.push(item === hole ? hole : convert(item, position, items));
      position++;
    }
    return orderedLike(withHoles(result), items);
  },
  filter(callback: Callback, self?: unknown): Dynamic[] {
    const items = toObject(this);
    const all = elements(items);
    const keeps = callable(callback, self);
    checkSpecies(items);
    const result = [];
    let position = 0;
    for (const item of all) {
      if (item !== hole && keeps(item, position, items)) result.push(item);
      position++;
    }
    return orderedLike(result, items);
  },
  find(callback: Callback, self?: unknown): Dynamic {
    const items = toObject(this);
    const all = elements(items);
    const matches = callable(callback, self);
    let position = 0;
    for (const item of all) if (matches(filled(item), position++, items)) return filled(item);
    return undefined;
  },
  findIndex(callback: Callback, self?: unknown): number {
    const items = toObject(this);
    const all = elements(items);
    const matches = callable(callback, self);
    let position = 0;
    for (const item of all) if (matches(filled(item), position++, items)) return position - 1;
    return -1;
  },
  findLast(callback: Callback, self?: unknown): Dynamic {
    const items = toObject(this);
    const position = lastMatch(items, callback, self);
    return position < 0 ? undefined : items[position];
  },
  findLastIndex(callback: Callback, self?: unknown): number {
    return lastMatch(toObject(this), callback, self);
  },
  lastIndexOf(wanted: unknown, ...from: unknown[]): number {
    const items = toObject(this);
    const length = lengthOf(items);
    if (length === 0) return -1;
    const last = from.length === 0 ? length : toInteger(from[0]);
    for (let at = last < 0 ? length + last : Math.min(last, length - 1); at >= 0; at--)
      if (at in items && items[at] === wanted) return at;
    return -1;
  },
  some(callback: Callback, self?: unknown): boolean {
    const items = toObject(this);
    const all = elements(items);
    const matches = callable(callback, self);
    let position = 0;
    for (const item of all) {
      if (item !== hole && matches(item, position, items)) return true;
      position++;
    }
    return false;
  },
  every(callback: Callback, self?: unknown): boolean {
    const items = toObject(this);
    const all = elements(items);
    const matches = callable(callback, self);
    let position = 0;
    for (const item of all) {
      if (item !== hole && !matches(item, position, items)) return false;
      position++;
    }
    return true;
  },
  reduce(callback: Callback, ...start: Dynamic[]): Dynamic {
    const items = toObject(this);
    const all = elements(items);
    const combine = callable(callback);
    let hasTotal = start.length > 0;
    let total = start[0];
    let position = 0;
    for (const item of all) {
      if (item !== hole) {
        total = hasTotal ? combine(total, item, position, items) : item;
        hasTotal = true;
      }
      position++;
    }
    return hasTotal ? total : refuse("TypeError", "an empty array is reduced");
  },
  reduceRight(callback: Callback, ...start: Dynamic[]): Dynamic {
    const items = toObject(this);
    let position = lengthOf(items);
    const combine = callable(callback);
    let hasTotal = start.length > 0;
    let total = start[0];
    while (position-- > 0) {
      if (!(position in items)) continue;
      total = hasTotal ? combine(total, items[position], position, items) : items[position];
      hasTotal = true;
    }
    return hasTotal ? total : refuse("TypeError", "an empty array is reduced");
  },
  flat(depth = 1): Dynamic[] {
    checkSpecies(this);
    return flatten(toObject(this), toInteger(depth), []);
  },
  flatMap(convert: Callback, self?: unknown): Dynamic[] {
    return orderedLike(flatten(arrayMethods.map.call(this, convert, self), 1, []), this);
  },
  concat(...more: Dynamic[]): Dynamic[] {
    checkSpecies(this);
    const result = [];
    for (const part of [toObject(this), ...more]) {
      if (isSpread(part)) for (const item of elements(part)) result.push(item);
      else result.push(part);
    }
    return withHoles(result);
  },
  at(given: number): Dynamic {
    const items = toObject(this);
    const position = toInteger(given);
    if (position >= 0)
      return position < lengthOf(items) || isUnknown(items.length) ? items[position] : undefined;
    return items[lengthOf(items) + position];
  },
  fill(value: unknown, start?: number, end?: number): Dynamic[] {
    const items = toObject(this);
    const length = lengthOf(items);
    let position = within(length, start);
    const stop = end === undefined ? length : within(length, end);
    while (position < stop) items[position++] = value;
    return items;
  },
  copyWithin(target: number, start?: number, end?: number): Dynamic[] {
    const items = toObject(this);
    const length = lengthOf(items);
    const first = within(length, target);
    const from = within(length, start);
    const stop = Math.min(end === undefined ? length : within(length, end), from + length - first);
    const copied = [];
    for (let at = from; at < stop; at++) copied.push(at in items ? items[at] : hole);
    let position = first;
    for (const item of copied) {
      if (item === hole) delete items[position++];
      else items[position++] = item;
    }
    return items;
  },
  toSorted(order?: Callback): Dynamic[] {
    return copy(toObject(this)).sort(order);
  },
  toReversed(): Dynamic[] {
    return copy(toObject(this)).reverse();
  },
  toSpliced(...changes: [number, number]): Dynamic[] {
    const result = copy(toObject(this));
    result.splice(...changes);
    return result;
  },
  with(given: number, value: unknown): Dynamic[] {
    const result = copy(toObject(this));
    const relative = toInteger(given);
    const position = relative < 0 ? result.length + relative : relative;
    if (position < 0 || position >= result.length) refuse("RangeError", "no such position");
    result[position] = value;
    return result;
  },
};

function isAnotherClass(constructor: unknown): boolean {
  return !isUnknown(constructor) && typeof constructor === "function" && constructor !== Array;
}

export const arrayStatics = {
  of(...items: Dynamic[]): Dynamic[] {
    return isAnotherClass(this) ? unmodelledUse("another class of arrays", [this, items]) : items;
  },
  from(source: Dynamic, callback?: Callback, self?: unknown): Dynamic[] {
    if (isAnotherClass(this))
      return unmodelledUse("another class of arrays", [this, source, callback]);
    const convert = callback === undefined ? undefined : callable(callback, self);
    const isCounted = !isUnknown(source) && (source[Symbol.iterator] ?? undefined) === undefined;
    const result = [];
    let position = 0;
    for (const item of isCounted ? elements(source) : source)
      result.push(convert ? convert(filled(item), position++) : filled(item));
    return result;
  },
};
