// Parsing for zod 4, enough to read configuration. An unknown input is taken to be valid.
import { isUnknown } from "passport:host";
import { isRecord, type Dynamic, type Fields } from "../../shared/values.ts";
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
import { patternOf } from "./patterns.ts";
import { checksOf, enumValues, isOptional, lazyTarget } from "./traits.ts";

const COERCIONS: Fields = { string: String, number: Number, boolean: Boolean };

export function parse(schema: Dynamic, input: Dynamic, issues: Issue[], path: Path): Dynamic {
  if (isUnknown(schema)) return schema;
  if (isUnknown(input)) return input;
  const def = schema._zod.def;
  const before = issues.length;
  let value = parseType(schema, def, input, issues, path);
  if (issues.length > before || isUnknown(value)) return value;
  for (const check of checksOf(def)) {
    if (check.check === "overwrite") value = check.tx(value);
    else if (check.inspect) synchronous(check.inspect(refinementContext(value, issues, path)));
    else if (!passes(check, value)) reject(issues, path, check.check);
  }
  return value;
}

function parseType(
  schema: Dynamic,
  def: Fields,
  value: Dynamic,
  issues: Issue[],
  path: Path,
): Dynamic {
  switch (def.type) {
    case "string":
    case "number":
    case "boolean": {
      const data = def.coerce ? COERCIONS[def.type](value) : value;
      return typeof data === def.type && !Number.isNaN(data) ? data : reject(issues, path);
    }
    case "optional":
      if (value !== undefined) return parse(def.innerType, value, issues, path);
      return isOptional(def.innerType, "input") ? parse(def.innerType, value, [], path) : value;
    case "default": {
      const data = value === undefined ? value : parse(def.innerType, value, issues, path);
      return data === undefined ? def.defaultValue : data;
    }
    case "prefault":
      return parse(def.innerType, value === undefined ? def.defaultValue : value, issues, path);
    case "nullable":
      return value === null ? value : parse(def.innerType, value, issues, path);
    case "enum":
      return enumValues(def.entries).includes(value) ? value : reject(issues, path);
    case "literal":
      return def.values.includes(value) ? value : reject(issues, path);
    case "object":
      return isRecord(value) ? parseObject(def, value, issues, path) : reject(issues, path);
    case "array":
      if (!Array.isArray(value)) return reject(issues, path);
      return value.map((item, index) => parse(def.element, item, issues, [...path, index]));
    case "union":
      return parseFirstMatch(parse, def.options, value, issues, path);
    case "pipe": {
      const before = issues.length;
      const middle = parse(def.in, value, issues, path);
      if (issues.length > before) return undefined;
      return parse(
        def.out,
        def.transform ? def.transform(middle, refinementContext(middle, issues, path)) : middle,
        issues,
        path,
      );
    }
    case "transform":
      return synchronous(def.transform(value, refinementContext(value, issues, path)));
    default:
      return parseRareType(schema, def, value, issues, path);
  }
}

function parseRareType(
  schema: Dynamic,
  def: Fields,
  value: Dynamic,
  issues: Issue[],
  path: Path,
): Dynamic {
  switch (def.type) {
    case "any":
    case "unknown":
    case "custom":
      return value;
    case "record":
      if (!isRecord(value)) return reject(issues, path);
      return Object.fromEntries(
        Object.keys(value).map((key) => [
          key,
          parse(def.valueType, value[key], issues, [...path, key]),
        ]),
      );
    case "tuple":
      if (!Array.isArray(value) || (!def.rest && value.length > def.items.length))
        return reject(issues, path);
      return value.map((item, index) =>
        parse(def.items[index] ?? def.rest, item, issues, [...path, index]),
      );
    case "intersection": {
      const left = parse(def.left, value, issues, path);
      const right = parse(def.right, value, issues, path);
      return isRecord(left) ? { ...left, ...right } : left;
    }
    case "lazy":
      return parse(lazyTarget(schema), value, issues, path);
    case "readonly":
      return parse(def.innerType, value, issues, path);
    case "nonoptional": {
      const data = parse(def.innerType, value, issues, path);
      return data === undefined ? reject(issues, path) : data;
    }
    case "catch": {
      const own: Issue[] = [];
      const data = parse(def.innerType, value, own, path);
      return own.length === 0
        ? data
        : def.catchValue({ error: new ZodError(own), issues: own, input: value, value });
    }
    case "undefined":
    case "void":
      return value === undefined ? value : reject(issues, path);
    case "null":
      return value === null ? value : reject(issues, path);
    case "never":
      return reject(issues, path);
    default:
      if (value === undefined || value === null) return reject(issues, path);
      if (def.coerce) return def.type === "date" ? new Date(value) : BigInt(value);
      return value;
  }
}

function parseObject(def: Fields, value: Fields, issues: Issue[], path: Path): Fields {
  const data = parseFields(parse, def.shape, value, issues, path);
  if (def.catchall === undefined) return data;
  for (const key of Object.keys(value)) {
    if (!(key in def.shape)) data[key] = parse(def.catchall, value[key], issues, [...path, key]);
  }
  return data;
}

function passes(check: Fields, value: Dynamic): boolean {
  switch (check.check) {
    case "min_length":
      return value.length >= check.minimum;
    case "max_length":
      return value.length <= check.maximum;
    case "length_equals":
      return value.length === check.length;
    case "greater_than":
      return check.inclusive ? value >= check.value : value > check.value;
    case "less_than":
      return check.inclusive ? value <= check.value : value < check.value;
    case "number_format":
      return !check.format.includes("int") || Number.isInteger(value);
    case "multiple_of":
      return Math.abs(value / check.value - Math.round(value / check.value)) < 1e-9;
    case "string_format": {
      if (check.format === "url") return isUrl(value);
      if (check.format === "regex") return value.search(check.pattern) >= 0;
      const pattern = patternOf(check);
      return pattern === undefined || new RegExp(pattern).test(value);
    }
    case "custom":
      return check.fn === undefined || synchronous(check.fn(value));
    default:
      return true;
  }
}
