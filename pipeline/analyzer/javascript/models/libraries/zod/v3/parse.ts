// Parsing for zod 3. It decides which fields are `required`, and reads configuration.
// An unknown input is taken to be valid.
import { isUnknown } from "passport:host";
import { isRecord, unmodelled, type Dynamic, type Fields } from "../../shared/values.ts";
import {
  isUrl,
  parseFields,
  parseFirstMatch,
  refinementContext,
  reject,
  synchronous,
  ZodError,
  type Issue,
  type Path,
} from "../issues.ts";

export function parse(schema: Dynamic, value: Dynamic, issues: Issue[], path: Path): Dynamic {
  if (isUnknown(schema)) {
    if (!isUnknown(value) && value === undefined) doubt(issues, path);
    return schema;
  }
  const def = schema._def;
  if (isUnknown(value))
    return def.typeName === "ZodEffects" ? parseEffect(def, value, issues, path) : value;
  switch (def.typeName) {
    case "ZodOptional":
      return value === undefined ? value : parse(def.innerType, value, issues, path);
    case "ZodString":
      return parsePrimitive(def, def.coerce ? String(value) : value, "string", issues, path);
    case "ZodNumber":
      return parsePrimitive(def, def.coerce ? Number(value) : value, "number", issues, path);
    case "ZodBoolean":
      return parsePrimitive(def, def.coerce ? Boolean(value) : value, "boolean", issues, path);
    case "ZodDefault":
      return parse(def.innerType, value === undefined ? def.defaultValue() : value, issues, path);
    case "ZodEnum":
      return value !== undefined && def.values.includes(value) ? value : reject(issues, path);
    case "ZodArray":
      return Array.isArray(value) ? parseArray(def, value, issues, path) : reject(issues, path);
    case "ZodObject":
      return isRecord(value) ? parseObject(def, value, issues, path) : reject(issues, path);
    case "ZodNullable":
      return value === null ? value : parse(def.innerType, value, issues, path);
    case "ZodEffects":
      return parseEffect(def, value, issues, path);
    case "ZodUnion":
    case "ZodDiscriminatedUnion":
      return parseFirstMatch(parse, def.options, value, issues, path);
    case "ZodAny":
    case "ZodUnknown":
      return value;
    default:
      return parseRareType(def, value, issues, path);
  }
}

function parseRareType(def: Fields, value: Dynamic, issues: Issue[], path: Path): Dynamic {
  switch (def.typeName) {
    case "ZodLiteral":
      return value === def.value ? value : reject(issues, path);
    case "ZodNativeEnum":
      return value !== undefined && Object.values(def.values).includes(value)
        ? value
        : reject(issues, path);
    case "ZodRecord":
      if (!isRecord(value)) return reject(issues, path);
      return Object.fromEntries(
        Object.keys(value).map((key) => [
          key,
          parse(def.valueType, value[key], issues, [...path, key]),
        ]),
      );
    case "ZodTuple":
      if (!Array.isArray(value) || value.length < def.items.length) return reject(issues, path);
      if (!def.rest && value.length > def.items.length) return reject(issues, path, "too_big");
      return value.map((item, index) =>
        parse(def.items[index] ?? def.rest, item, issues, [...path, index]),
      );
    case "ZodIntersection": {
      const left = parse(def.left, value, issues, path);
      const right = parse(def.right, value, issues, path);
      return isRecord(left) ? { ...left, ...right } : left;
    }
    case "ZodLazy":
      return parse(def.getter(), value, issues, path);
    case "ZodReadonly":
      return parse(def.innerType, value, issues, path);
    case "ZodBranded":
    case "McpCompletable":
      return parse(def.type, value, issues, path);
    case "ZodPipeline": {
      const before = issues.length;
      const middle = parse(def.in, value, issues, path);
      return issues.length > before
        ? undefined
        : parseDerived(def.out, middle, value, issues, path);
    }
    case "ZodCatch": {
      const own: Issue[] = [];
      const data = parse(def.innerType, value, own, path);
      return own.length === 0 ? data : def.catchValue({ error: new ZodError(own), input: value });
    }
    case "ZodBigInt":
      return parsePrimitive(
        def,
        def.coerce && value !== undefined ? BigInt(value) : value,
        "bigint",
        issues,
        path,
      );
    case "ZodDate":
      if (def.coerce && value !== undefined) return new Date(value);
      return value instanceof Date ? value : reject(issues, path);
    case "ZodUndefined":
    case "ZodVoid":
      return value === undefined ? value : reject(issues, path);
    case "ZodNull":
      return value === null ? value : reject(issues, path);
    case "ZodNever":
      return reject(issues, path);
    default:
      return value === undefined || value === null ? reject(issues, path) : value;
  }
}

function parsePrimitive(
  def: Fields,
  input: Dynamic,
  type: string,
  issues: Issue[],
  path: Path,
): Dynamic {
  if (typeof input !== type || Number.isNaN(input)) return reject(issues, path);
  let value = input;
  for (const check of def.checks ?? []) {
    if (check.kind === "trim" || check.kind === "toLowerCase" || check.kind === "toUpperCase") {
      value = value[check.kind]();
    } else if (!passes(check, value)) {
      reject(issues, path, check.kind);
    }
  }
  return value;
}

function passes(check: Fields, value: Dynamic): boolean {
  const size = typeof value === "string" ? value.length : value;
  switch (check.kind) {
    case "min":
      return check.inclusive === false ? size > check.value : size >= check.value;
    case "max":
      return check.inclusive === false ? size < check.value : size <= check.value;
    case "length":
      return size === check.value;
    case "int":
      return Number.isInteger(value);
    case "finite":
      return Number.isFinite(value);
    case "multipleOf":
      return Math.abs(value / check.value - Math.round(value / check.value)) < 1e-9;
    case "regex":
      return value.search(check.regex) >= 0;
    case "startsWith":
    case "endsWith":
    case "includes":
      return value[check.kind](check.value);
    case "url":
      return isUrl(value);
    case "email":
      return /^[\w'+.-]+@([a-z0-9][a-z0-9-]*\.)+[a-z]{2,}$/i.test(value);
    case "uuid":
      return /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(value);
    case "date":
      return /^\d{4}-\d\d-\d\d$/.test(value);
    case "datetime":
      return (
        /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$/.test(value) ||
        unmodelled("checking an unusual date-time")
      );
    default:
      return unmodelled(`checking a text for zod's ${check.kind} format`);
  }
}

function parseArray(def: Fields, value: Dynamic[], issues: Issue[], path: Path): Dynamic[] {
  if (def.minLength && value.length < def.minLength.value) reject(issues, path, "too_small");
  if (def.maxLength && value.length > def.maxLength.value) reject(issues, path, "too_big");
  if (def.exactLength && value.length !== def.exactLength.value) reject(issues, path, "too_small");
  return value.map((item, index) => parse(def.type, item, issues, [...path, index]));
}

function parseObject(def: Fields, value: Fields, issues: Issue[], path: Path): Fields {
  const shape = def.shape();
  const data = parseFields(parse, shape, value, issues, path);
  const hasCatchall = def.catchall._def.typeName !== "ZodNever";
  if (def.unknownKeys === "strip" && !hasCatchall) return data;
  for (const key of Object.keys(value)) {
    if (key in shape) continue;
    if (hasCatchall) data[key] = parse(def.catchall, value[key], issues, [...path, key]);
    else if (def.unknownKeys === "passthrough") data[key] = value[key];
    else reject(issues, path, "unrecognized_keys");
  }
  return data;
}

/** What unknown code made of a missing value may or may not pass, which decides whether a field is required. */
function parseDerived(
  schema: Dynamic,
  derived: Dynamic,
  original: Dynamic,
  issues: Issue[],
  path: Path,
): Dynamic {
  if (isUnknown(derived) && original === undefined) doubt(issues, path);
  return parse(schema, derived, issues, path);
}

function doubt(issues: Issue[], path: Path): void {
  if (unmodelled("whether an unknown value passes a zod schema")) reject(issues, path);
}

function parseEffect(def: Fields, value: Dynamic, issues: Issue[], path: Path): Dynamic {
  const effect = def.effect;
  if (effect.type === "preprocess") {
    if (isUnknown(value)) return value;
    return parseDerived(
      def.schema,
      effect.transform(value, refinementContext(value, issues, path)),
      value,
      issues,
      path,
    );
  }
  const before = issues.length;
  const data = parse(def.schema, value, issues, path);
  if (issues.length > before) return data;
  const context = refinementContext(data, isUnknown(data) ? [] : issues, path);
  if (effect.type === "transform") return synchronous(effect.transform(data, context));
  if (isUnknown(effect.refinement) && data === undefined) doubt(issues, path);
  else if (!isUnknown(data)) synchronous(effect.refinement(data, context));
  return data;
}
