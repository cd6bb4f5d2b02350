import { isUnknown, refuse } from "passport:host";
import type { Callback, Dynamic, Fields } from "../types.ts";
import { callable, toObject } from "./checks.ts";

// The program may replace these.
const { defineProperty, getOwnPropertyDescriptor, getPrototypeOf, setPrototypeOf } = Object;
const { propertyIsEnumerable } = Object.prototype;
const { ownKeys } = Reflect;

function requireObject(value: unknown): void {
  if (!isUnknown(value) && Object(value) !== value) refuse("TypeError", "no object");
}

export const objectStatics = {
  create(parent: object | null, descriptors?: PropertyDescriptorMap): object {
    const created = setPrototypeOf({}, parent);
    return descriptors === undefined
      ? created
      : objectStatics.defineProperties(created, descriptors);
  },
  fromEntries(entries: Iterable<Dynamic[]>): Fields {
    const fields: Fields = setPrototypeOf({}, null);
    for (const entry of entries) {
      requireObject(entry);
      fields[entry[0]] = entry[1];
    }
    return setPrototypeOf(fields, Object.prototype);
  },
  defineProperties(target: object, given: Fields): object {
    requireObject(target);
    const descriptors = toObject(given);
    for (const key of ownKeys(descriptors))
      if (propertyIsEnumerable.call(descriptors, key))
        defineProperty(target, key, descriptors[key]);
    return target;
  },
  getOwnPropertyDescriptors(given: object): Fields {
    const target = toObject(given);
    const descriptors: Fields = setPrototypeOf({}, null);
    for (const key of ownKeys(target)) descriptors[key] = getOwnPropertyDescriptor(target, key);
    return setPrototypeOf(descriptors, Object.prototype);
  },
  groupBy(items: Iterable<Dynamic>, callback: Callback): Fields {
    const keyOf = callable(callback);
    const groups: Fields = setPrototypeOf({}, null);
    let position = 0;
    for (const item of items) {
      const key = keyOf(item, position++);
      (groups[key] ??= []).push(item);
    }
    return groups;
  },
};

export const objectMethods = {
  isPrototypeOf(this: object, value: Dynamic): boolean {
    if (isUnknown(value)) return !value;
    if (Object(value) !== value) return false;
    const own = toObject(this);
    const parent = getPrototypeOf(value);
    return parent === own || objectMethods.isPrototypeOf.call(own, parent);
  },
  toLocaleString(this: object): string {
    return this.toString();
  },
  __defineGetter__(this: object, key: PropertyKey, get: Callback): void {
    defineProperty(toObject(this), key, {
      get: callable(get),
      enumerable: true,
      configurable: true,
    });
  },
};
