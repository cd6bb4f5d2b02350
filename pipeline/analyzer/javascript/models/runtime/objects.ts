import { isUnknown } from "passport:host";
import type { Callback, Dynamic, Fields } from "./types.ts";

export function ownKeys(target: object): PropertyKey[] {
  return [...Object.getOwnPropertyNames(target), ...Object.getOwnPropertySymbols(target)];
}

export const objectStatics = {
  create(parent: object | null, descriptors?: PropertyDescriptorMap): object {
    const created = Object.setPrototypeOf({}, parent);
    return descriptors ? Object.defineProperties(created, descriptors) : created;
  },
  fromEntries(entries: Iterable<Dynamic[]>): Fields {
    const fields: Fields = {};
    for (const entry of entries) fields[entry[0]] = entry[1];
    return fields;
  },
  defineProperties(target: object, descriptors: Fields): object {
    for (const key of ownKeys(descriptors)) Object.defineProperty(target, key, descriptors[key]);
    return target;
  },
  getOwnPropertyDescriptors(target: object): Fields {
    const descriptors: Fields = {};
    for (const key of ownKeys(target))
      descriptors[key] = Object.getOwnPropertyDescriptor(target, key);
    return descriptors;
  },
  groupBy(items: Iterable<Dynamic>, keyOf: Callback): Fields {
    const groups: Fields = Object.create(null);
    let position = 0;
    for (const item of items) (groups[keyOf(item, position++)] ??= []).push(item);
    return groups;
  },
  is: (a: Dynamic, b: Dynamic): boolean =>
    a === b ? isUnknown(a) || a !== 0 || 1 / a === 1 / b : Number.isNaN(a) && Number.isNaN(b),
};

export const objectMethods = {
  isPrototypeOf(this: object, value: Dynamic): boolean {
    if (isUnknown(value)) return !value;
    const parent = Object(value) === value ? Object.getPrototypeOf(value) : null;
    return parent !== null && (parent === this || objectMethods.isPrototypeOf.call(this, parent));
  },
  __defineGetter__(this: object, key: PropertyKey, get: Callback): void {
    Object.defineProperty(this, key, { get, enumerable: true });
  },
};
