// What the built-ins demand of their arguments. An unknown passes.
import { isUnknown, refuse, unmodelledUse } from "passport:host";
import type { Callback, Dynamic } from "../types.ts";

const LONGEST_ARRAY = 2 ** 32 - 1;

export function callable(callback: Dynamic, self?: unknown): Callback {
  if (!isUnknown(callback) && typeof callback !== "function") refuse("TypeError", "no function");
  return !isUnknown(self) && self === undefined ? callback : callback.bind(self);
}

export function toObject(value: Dynamic): Dynamic {
  if (isUnknown(value)) return value;
  if (value === undefined || value === null) refuse("TypeError", "no object");
  return Object(value);
}

export function toInteger(value: Dynamic): number {
  return Math.trunc(+value) || 0;
}

export function lengthOf(items: Dynamic): number {
  const length = items.length;
  if (isUnknown(length)) return length;
  const count = Math.max(toInteger(length), 0);
  return count > LONGEST_ARRAY ? unmodelledUse("a length that no array has", [items]) : count;
}
