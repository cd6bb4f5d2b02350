// What zod 3 and zod 4 share of parsing: issues, errors and results. Messages are not zod's own.
import { isUnknown } from "passport:host";
import type { Dynamic, Fields } from "../shared/values.ts";

export type Path = (string | number)[];

export interface Issue {
  code: string;
  path: Path;
  message: string;
}

export type Parse = (schema: Dynamic, value: Dynamic, issues: Issue[], path: Path) => Dynamic;

export const NEVER = { status: "aborted" };

export const ZodIssueCode = {
  custom: "custom",
  invalid_type: "invalid_type",
  invalid_union: "invalid_union",
  too_big: "too_big",
  too_small: "too_small",
  unrecognized_keys: "unrecognized_keys",
};

export class ZodError extends Error {
  declare issues: Issue[];

  constructor(issues: Issue[]) {
    super(issues.map((issue) => `${issue.path.join(".")}: ${issue.message}`).join("\n"));
    this.name = "ZodError";
    this.issues = issues;
  }

  get errors(): Issue[] {
    return this.issues;
  }

  flatten(): Fields {
    const fieldErrors: Fields = {};
    for (const issue of this.issues) (fieldErrors[issue.path[0]] ??= []).push(issue.message);
    return { formErrors: [], fieldErrors };
  }

  format(): Fields {
    return { _errors: this.issues.map((issue) => issue.message) };
  }
}

export function reject(issues: Issue[], path: Path, code = "invalid_type"): undefined {
  issues.push({ code, path, message: code });
  return undefined;
}

/** The second argument of a refinement or a transform. */
export function refinementContext(value: Dynamic, issues: Issue[], path: Path): Fields {
  return { value, path, issues, addIssue: () => reject(issues, path, "custom") };
}

export function synchronous(result: Dynamic): Dynamic {
  if (!isUnknown(result) && result instanceof Promise)
    throw new Error("a promise was met during a synchronous parse");
  return result;
}

export function parseOrThrow(parse: Parse, schema: Dynamic, value: Dynamic): Dynamic {
  const issues: Issue[] = [];
  const data = parse(schema, value, issues, []);
  if (issues.length > 0) throw new ZodError(issues);
  return data;
}

export function parseToResult(parse: Parse, schema: Dynamic, value: Dynamic): Fields {
  const issues: Issue[] = [];
  const data = parse(schema, value, issues, []);
  return issues.length > 0
    ? { success: false, error: new ZodError(issues) }
    : { success: true, data };
}

export function parseToStandardResult(parse: Parse, schema: Dynamic, value: Dynamic): Fields {
  const issues: Issue[] = [];
  const data = parse(schema, value, issues, []);
  return issues.length > 0 ? { issues } : { value: data };
}

export function accepts(parse: Parse, schema: Dynamic, value: Dynamic): boolean {
  const issues: Issue[] = [];
  parse(schema, value, issues, []);
  return issues.length === 0;
}

export function parseFirstMatch(
  parse: Parse,
  options: Dynamic[],
  value: Dynamic,
  issues: Issue[],
  path: Path,
): Dynamic {
  for (const option of options) {
    const own: Issue[] = [];
    const data = parse(option, value, own, path);
    if (own.length === 0) return data;
  }
  return reject(issues, path, "invalid_union");
}

export function parseFields(
  parse: Parse,
  shape: Fields,
  value: Fields,
  issues: Issue[],
  path: Path,
): Fields {
  const data: Fields = {};
  for (const key of Object.keys(shape)) {
    const field = parse(shape[key], value[key], issues, [...path, key]);
    if (field !== undefined) data[key] = field;
  }
  return data;
}

export function isUrl(text: string): boolean {
  return /^[a-z][a-z0-9+.-]*:./i.test(text) && !/^https?:\/*$/i.test(text);
}
