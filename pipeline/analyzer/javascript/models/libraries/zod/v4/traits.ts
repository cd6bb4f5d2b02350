// Facts about a zod 4 schema, derived from its definition alone.
import { isUnknown } from "passport:host";
import type { Dynamic, Fields } from "../../shared/values.ts";
import { since } from "./edition.ts";
import { patternOf } from "./patterns.ts";

const NUMBER_RANGES: Record<string, number[]> = {
  safeint: [Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER],
  int32: [-2147483648, 2147483647],
  uint32: [0, 4294967295],
  float32: [-3.4028234663852886e38, 3.4028234663852886e38],
  float64: [-Number.MAX_VALUE, Number.MAX_VALUE],
};

const SHARED_PATTERNS = [
  "email",
  "date",
  "duration",
  "guid",
  "ipv4",
  "ipv6",
  "lowercase",
  "uppercase",
];

// Earlier releases let `.int()` and `.length()` overwrite the bounds set before them.
const alwaysNarrows = since(6);
const undefinedIsOptional = !since(4);

export function checksOf(def: Fields): Fields[] {
  const added = def.checks === undefined ? [] : def.checks.map((check: Dynamic) => check._zod.def);
  return def.check === undefined ? added : [def, ...added];
}

function raise(limits: Fields, key: string, value: Dynamic): void {
  limits[key] = key in limits ? Math.max(limits[key], value) : value;
}

function lower(limits: Fields, key: string, value: Dynamic): void {
  limits[key] = key in limits ? Math.min(limits[key], value) : value;
}

function confine(limits: Fields, minimum: Dynamic, maximum: Dynamic): void {
  if (!alwaysNarrows) Object.assign(limits, { minimum, maximum });
  raise(limits, "minimum", minimum);
  lower(limits, "maximum", maximum);
}

/** The sum of a schema's checks: bounds, format, patterns and divisors. */
export function limitsOf(def: Fields): Fields {
  const limits: Fields = {};
  for (const check of checksOf(def)) {
    switch (check.check) {
      case "min_length":
      case "min_size":
        raise(limits, "minimum", check.minimum);
        break;
      case "max_length":
      case "max_size":
        lower(limits, "maximum", check.maximum);
        break;
      case "greater_than":
        raise(limits, check.inclusive ? "minimum" : "exclusiveMinimum", check.value);
        break;
      case "less_than":
        lower(limits, check.inclusive ? "maximum" : "exclusiveMaximum", check.value);
        break;
      case "number_format":
        limits.format = check.format;
        limits.isInt = check.format.includes("int");
        confine(limits, NUMBER_RANGES[check.format][0], NUMBER_RANGES[check.format][1]);
        break;
      case "length_equals":
        confine(limits, check.length, check.length);
        break;
      case "multiple_of":
        (limits.divisors ??= []).push(check.value);
        break;
      case "mime_type":
        limits.mime = check.mime;
        break;
      case "string_format":
        addFormat(limits, check);
    }
  }
  return limits;
}

function addFormat(limits: Fields, check: Fields): void {
  const isAffix =
    check.format === "starts_with" || check.format === "ends_with" || check.format === "includes";
  if (!isAffix || since(6)) limits.format = check.format;
  if (check.format === "base64" || check.format === "base64url")
    limits.contentEncoding = check.format;
  if (since(5) && (check.local || check.precision === -1)) limits.isLax = true;
  // zod keeps patterns in a set, and a format without options has one pattern object.
  const identity = check.pattern ?? (SHARED_PATTERNS.includes(check.format) ? check.format : check);
  if (!isUnknown(identity) && (limits.added ??= []).includes(identity)) return;
  (limits.added ??= []).push(identity);
  const pattern = patternOf(check);
  if (isUnknown(pattern) || pattern !== undefined) (limits.patterns ??= []).push(pattern);
}

/** The target of a lazy schema. It is asked for once, so that a cycle is met again as the same object. */
export function lazyTarget(schema: Dynamic): Dynamic {
  const internals = schema._zod;
  return (internals.innerType ??= internals.def.getter());
}

export function isOptional(schema: Dynamic, io: string): Dynamic {
  if (isUnknown(schema)) return schema;
  const def = schema._zod.def;
  switch (def.type) {
    case "optional":
      return true;
    case "default":
    case "prefault":
      return io === "input";
    case "undefined":
      return undefinedIsOptional;
    case "catch":
      return (io === "input" && (!since(0, 17) || since(4, 3))) || isOptional(def.innerType, io);
    case "nullable":
    case "readonly":
      return isOptional(def.innerType, io);
    case "lazy":
      return isOptional(lazyTarget(schema), io);
    case "union":
      return def.options.some((option: Dynamic) => isOptional(option, io));
    case "pipe":
      return isOptional(io === "output" ? def.out : def.in, io);
    case "transform":
      return io === "input" && since(4, 3);
    default:
      return false;
  }
}

/** Whether JSON Schema leaves a field out of `required`. From 4.5 on, an outermost fallback or preprocessor does not count. */
export function mayBeOmitted(schema: Dynamic, io: string): Dynamic {
  if (isUnknown(schema)) return schema;
  const def = schema._zod.def;
  if (def.type === "optional") return true;
  if (def.type === "catch" && io === "input" && since(5)) return mayBeOmitted(def.innerType, io);
  if (def.type === "pipe" && io === "input" && since(5) && isPreprocess(def))
    return mayBeOmitted(def.out, io);
  return isOptional(schema, io);
}

export function isPreprocess(pipe: Fields): boolean {
  return !isUnknown(pipe.in) && pipe.in._zod.def.type === "transform";
}

/** A numeric TypeScript enum also maps numbers back to names. Those entries are not values. */
export function enumValues(entries: Dynamic): Dynamic {
  if (isUnknown(entries)) return entries;
  const values = Object.values(entries);
  if (!values.some((value) => !isUnknown(value) && typeof value === "number")) return values;
  return Object.keys(entries)
    .filter((key) => !values.includes(Number(key)))
    .map((key) => entries[key]);
}

/** Every value that the schema accepts, if they can be listed. */
export function finiteValues(schema: Dynamic): Dynamic {
  const def = schema._zod.def;
  if (def.type === "enum") return enumValues(def.entries);
  if (def.type === "literal") return def.values;
  if (def.type === "pipe") return finiteValues(def.in);
  if (def.type !== "union") return def.innerType && finiteValues(def.innerType);
  const lists = def.options.map(finiteValues);
  return lists.includes(undefined) ? undefined : lists.flat();
}

/** Whether the output may differ in type from the input. A default is then no valid input. */
export function transforms(schema: Dynamic, seen = new Set<Dynamic>()): Dynamic {
  if (isUnknown(schema)) return schema;
  if (seen.has(schema)) return false;
  seen.add(schema);
  const def = schema._zod.def;
  if (def.type === "transform") return true;
  if (def.type === "pipe" && def.transform !== undefined && since(4, 1)) return true;
  if (def.type === "catch" && !since(5)) return false;
  return partsOf(schema, def).some((part) => transforms(part, seen));
}

function partsOf(schema: Dynamic, def: Fields): Dynamic[] {
  switch (def.type) {
    case "object":
      return Object.values(def.shape);
    case "array":
      return [def.element];
    case "union":
      return def.options;
    case "tuple":
      return def.rest ? [...def.items, def.rest] : def.items;
    case "intersection":
      return [def.left, def.right];
    case "record":
    case "map":
      return [def.keyType, def.valueType];
    case "set":
      return [def.valueType];
    case "pipe":
      return [def.in, def.out];
    case "lazy":
      return [lazyTarget(schema)];
    default:
      return "innerType" in def ? [def.innerType] : [];
  }
}
