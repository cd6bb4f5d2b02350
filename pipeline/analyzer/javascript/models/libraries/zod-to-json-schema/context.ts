import type { Dynamic, Fields } from "../shared/values.ts";

/** A place in the output, linked to its parent so that descending copies nothing. */
export interface Place {
  parent?: Place;
  step: string;
  isProperty?: boolean;
}

export interface Context {
  options: Fields;
  /** Where each definition was first written. A second use points there. */
  seen: Map<Dynamic, Place>;
  usesOpenAiAny: boolean;
}

export function below(parent: Place, first: string, second?: string): Place {
  const place = { parent, step: first };
  return second === undefined ? place : { parent: place, step: second };
}

export function stepsTo(place: Place): string[] {
  return place.parent ? [...stepsTo(place.parent), place.step] : [place.step];
}

export function relativePointer(from: string[], to: string[]): string {
  let shared = 0;
  while (shared < from.length && shared < to.length && from[shared] === to[shared]) shared += 1;
  return [String(from.length - shared), ...to.slice(shared)].join("/");
}

/** Sets a keyword, and its custom error message if those were asked for. */
export function constrain(
  json: Fields,
  keyword: string,
  value: Dynamic,
  check: Fields,
  context: Context,
): void {
  json[keyword] = value;
  if (context.options.errorMessages && check.message)
    json.errorMessage = { ...json.errorMessage, [keyword]: check.message };
}
