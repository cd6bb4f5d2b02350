import { construct, getWithReceiver } from "passport:host";
import { ownKeys } from "./objects.ts";
import type { Callback, Fields } from "./types.ts";

export const Reflect = {
  apply: (target: Callback, self: unknown, values: unknown[]): unknown =>
    target.apply(self, values),
  construct: (target: unknown, values: unknown[], newTarget = target): unknown =>
    construct(target, values, newTarget),
  get: (target: unknown, key: PropertyKey, receiver = target): unknown =>
    getWithReceiver(target, key, receiver),
  set(target: Fields, key: PropertyKey, value: unknown): boolean {
    target[key] = value;
    return true;
  },
  has: (target: object, key: PropertyKey): boolean => key in target,
  deleteProperty: (target: Fields, key: PropertyKey): boolean => delete target[key],
  defineProperty: (target: object, key: PropertyKey, how: PropertyDescriptor): boolean =>
    Boolean(Object.defineProperty(target, key, how)),
  setPrototypeOf: (target: object, parent: object): boolean =>
    Boolean(Object.setPrototypeOf(target, parent)),
  getOwnPropertyDescriptor: Object.getOwnPropertyDescriptor,
  getPrototypeOf: Object.getPrototypeOf,
  ownKeys,
};
