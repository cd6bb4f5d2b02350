import { isUnknown, unknown } from "passport:host";

/** A value that the analysed package supplies. It may have any type, or be unknown. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Dynamic = any;

export type Fields = Record<string, Dynamic>;

export function unmodelled(feature: string): Dynamic {
  return unknown("unmodelled_feature", `${feature} is not modelled`);
}

/** Truthy or unknown. Unlike a plain test it never forks, so a partly known text stays partly known. */
export function isGiven(value: Dynamic): boolean {
  return isUnknown(value) || Boolean(value);
}

/** Whether a value is certainly of this `typeof`. */
export function isKnown(value: Dynamic, type: string): boolean {
  return !isUnknown(value) && typeof value === type;
}

export function isRecord(value: Dynamic): boolean {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function asList(value: Dynamic): Dynamic[] {
  if (value === undefined) return [];
  return Array.isArray(value) ? value : [value];
}

export function distinct(values: Dynamic[]): Dynamic[] {
  return [...new Set(values)];
}
