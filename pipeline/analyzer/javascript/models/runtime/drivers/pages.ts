import { isUnknown, unknown } from "passport:host";
import type { Dynamic } from "../types.ts";

const MOST_PAGES = 1000;

export const METHODS = {
  tools: "tools/list",
  prompts: "prompts/list",
  resources: "resources/list",
  resourceTemplates: "resources/templates/list",
};

export type Kind = keyof typeof METHODS;

/** Every page of a list, or undefined if it is not offered. */
export async function pagesOf(kind: Kind, ask: (params: object) => Dynamic): Promise<Dynamic> {
  const entries = [];
  let params = {};
  for (let page = 0; page < MOST_PAGES; page++) {
    const result = await ask(params);
    if (!isUnknown(result) && result === undefined) return undefined;
    entries.push(...result[kind]);
    const cursor = result.nextCursor;
    if (isUnknown(cursor)) return [...entries, ...cursor];
    if (!cursor) return entries;
    params = { cursor };
  }
  return [...entries, ...unknown("limit", "the list has too many pages")];
}
