// The JSON Schema keywords that each zod 4 type contributes. Walking and references are in json-schema.ts.
import { isUnknown } from "passport:host";
import { distinct, unmodelled, type Dynamic, type Fields } from "../../shared/values.ts";
import { since } from "./edition.ts";
import {
  enumValues,
  finiteValues,
  isPreprocess,
  lazyTarget,
  limitsOf,
  mayBeOmitted,
} from "./traits.ts";

export interface Walk {
  target: string;
  io: string;
  unrepresentable: Dynamic;
  /** The JSON Schema of a part. */
  part(schema: Dynamic): Dynamic;
}

const FORMAT_NAMES: Record<string, string> = {
  guid: "uuid",
  url: "uri",
  datetime: "date-time",
  json_string: "json-string",
};

/** Writes the type's own keywords. For a wrapper, returns the schema whose keywords it takes over. */
export function writeKeywords(schema: Dynamic, json: Fields, walk: Walk): Dynamic {
  const def = schema._zod.def;
  switch (def.type) {
    case "string":
      return writeString(def, json, walk);
    case "optional":
    case "nonoptional":
    case "promise":
      return def.innerType;
    case "number":
      return writeNumber(def, json, walk);
    case "object":
      return writeObject(def, json, walk);
    case "boolean":
    case "success":
      json.type = "boolean";
      return undefined;
    case "enum":
      return writeValues(enumValues(def.entries), json);
    case "array":
      writeBounds(limitsOf(def), json, "minItems", "maxItems");
      json.type = "array";
      json.items = walk.part(def.element);
      return undefined;
    case "default":
      json.default = asJson(def.defaultValue);
      return def.innerType;
    case "nullable":
      if (walk.target === "openapi-3.0") {
        json.nullable = true;
        return def.innerType;
      }
      json.anyOf = [walk.part(def.innerType), { type: "null" }];
      return undefined;
    case "union": {
      const isExclusive =
        def.inclusive === false || (def.discriminator !== undefined && since(1, 13));
      json[isExclusive ? "oneOf" : "anyOf"] = def.options.map((option: Dynamic) =>
        walk.part(option),
      );
      return undefined;
    }
    case "pipe":
      return walk.io === "input" && !isPreprocess(def) ? def.in : def.out;
    case "any":
    case "unknown":
      return undefined;
    default:
      return writeRareType(schema, def, json, walk);
  }
}

function writeRareType(schema: Dynamic, def: Fields, json: Fields, walk: Walk): Dynamic {
  switch (def.type) {
    case "literal":
      return writeLiteral(schema, json, walk);
    case "record":
      return writeRecord(def, json, walk);
    case "tuple":
      return writeTuple(def, json, walk);
    case "lazy":
      return lazyTarget(schema);
    case "readonly":
      json.readOnly = true;
      return def.innerType;
    case "prefault":
      if (walk.io === "input") json._prefault = asJson(def.defaultValue);
      return def.innerType;
    case "catch":
      try {
        json.default = def.catchValue(undefined);
      } catch {
        refuse(schema, json, walk);
      }
      return def.innerType;
    case "intersection":
      json.allOf = [walk.part(def.left), walk.part(def.right)].flatMap((side) =>
        !isUnknown(side) && "allOf" in side && Object.keys(side).length === 1 ? side.allOf : [side],
      );
      return undefined;
    case "null":
      Object.assign(
        json,
        walk.target === "openapi-3.0"
          ? { type: "string", nullable: true, enum: [null] }
          : { type: "null" },
      );
      return undefined;
    case "never":
      json.not = {};
      return undefined;
    case "template_literal":
      json.type = "string";
      json.pattern = schema._zod.pattern.source;
      return undefined;
    case "file":
      return writeFile(def, json);
    default:
      return refuse(schema, json, walk);
  }
}

function refuse(schema: Dynamic, json: Fields, walk: Walk): undefined {
  const message = `zod's ${schema._zod.def.type} type cannot be represented in JSON Schema`;
  const policy = walk.unrepresentable;
  const verdict =
    typeof policy === "function"
      ? policy({ zodSchema: schema, path: unmodelled("a schema's path"), message })
      : policy;
  if (verdict === undefined || verdict === "throw") throw new Error(message);
  if (verdict !== "any") Object.assign(json, verdict);
  return undefined;
}

/** A copy as the wire would carry it. Unknown parts stay where they are. */
export function asJson(value: Dynamic): Dynamic {
  if (isUnknown(value) || typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(asJson);
  if (typeof value.toJSON === "function") return value.toJSON();
  const copy: Fields = {};
  for (const key of Object.keys(value))
    if (isUnknown(value[key]) || value[key] !== undefined) copy[key] = asJson(value[key]);
  return copy;
}

function writeBounds(limits: Fields, json: Fields, least: string, most: string): void {
  if ("minimum" in limits) json[least] = limits.minimum;
  if ("maximum" in limits) json[most] = limits.maximum;
}

function writeString(def: Fields, json: Fields, walk: Walk): undefined {
  json.type = "string";
  if (def.checks === undefined && def.check === undefined) return;
  const limits = limitsOf(def);
  writeBounds(limits, json, "minLength", "maxLength");
  const { format, patterns } = limits;
  const isUnnamed =
    format === undefined || format === "regex" || limits.isLax || (format === "time" && since(3));
  if (!isUnnamed) json.format = FORMAT_NAMES[format] ?? format;
  if (limits.contentEncoding) json.contentEncoding = limits.contentEncoding;
  if (patterns === undefined) return;
  if (patterns.length === 1) json.pattern = patterns[0];
  else
    json.allOf = patterns.map((pattern: Dynamic) =>
      walk.target === "draft-2020-12" ? { pattern } : { type: "string", pattern },
    );
}

function writeNumber(def: Fields, json: Fields, walk: Walk): undefined {
  const limits = limitsOf(def);
  json.type = limits.isInt ? "integer" : "number";
  const asFlag = walk.target === "draft-04" || walk.target === "openapi-3.0";
  writeNumberBound(limits, json, "minimum", "exclusiveMinimum", 1, asFlag);
  writeNumberBound(limits, json, "maximum", "exclusiveMaximum", -1, asFlag);
  if (limits.divisors === undefined) return;
  const [first, ...others] = distinct(limits.divisors);
  json.multipleOf = first;
  if (others.length > 0 && since(6)) json.allOf = others.map((multipleOf) => ({ multipleOf }));
}

/** Of an inclusive and an exclusive bound on one side, the tighter is kept. */
function writeNumberBound(
  limits: Fields,
  json: Fields,
  inclusive: string,
  exclusive: string,
  sign: number,
  asFlag: boolean,
): void {
  if (
    exclusive in limits &&
    (!(inclusive in limits) || sign * limits[exclusive] >= sign * limits[inclusive])
  ) {
    if (asFlag) json[inclusive] = limits[exclusive];
    json[exclusive] = asFlag ? true : limits[exclusive];
  } else if (inclusive in limits) {
    json[inclusive] = limits[inclusive];
  }
}

function writeValues(values: Dynamic, json: Fields): undefined {
  if (isUnknown(values)) {
    json.type = values;
  } else if (values.length === 0 && since(5)) {
    json.not = {};
    return;
  } else {
    const type = ["string", "number", "boolean"].find((kind) =>
      values.every((value: Dynamic) => typeof value === kind),
    );
    if (type !== undefined) json.type = type === "boolean" && !since(2) ? "string" : type;
  }
  json.enum = values;
}

function writeLiteral(schema: Dynamic, json: Fields, walk: Walk): undefined {
  if (schema._zod.def.values.length === 0) return writeValues([], json);
  const values: Dynamic[] = [];
  for (const value of schema._zod.def.values) {
    if (isUnknown(value) || (value !== undefined && typeof value !== "bigint")) {
      values.push(value);
    } else {
      refuse(schema, json, walk);
      if (value !== undefined) values.push(Number(value));
    }
  }
  if (values.length === 0) return;
  if (values.length > 1) return writeValues(values, json);
  json.type = values[0] === null ? "null" : typeof values[0];
  if (walk.target === "draft-04" || walk.target === "openapi-3.0") json.enum = values;
  else json.const = values[0];
}

function writeObject(def: Fields, json: Fields, walk: Walk): undefined {
  json.type = "object";
  const shape = def.shape;
  if (isUnknown(shape)) {
    json.properties = shape;
    json.required = shape;
  } else {
    const properties: Fields = {};
    const required: string[] = [];
    for (const key of Object.keys(shape)) {
      const field = shape[key];
      properties[key] = walk.part(field);
      if (!mayBeOmitted(field, walk.io)) required.push(key);
    }
    json.properties = properties;
    if (required.length > 0) json.required = required;
  }
  const catchall = def.catchall;
  if (isUnknown(catchall)) json.additionalProperties = catchall;
  else if (catchall !== undefined)
    json.additionalProperties = catchall._zod.def.type === "never" ? false : walk.part(catchall);
  else if (walk.io === "output") json.additionalProperties = false;
}

function writeRecord(def: Fields, json: Fields, walk: Walk): undefined {
  json.type = "object";
  const patterns =
    def.mode === "loose" && since(3) ? limitsOf(def.keyType._zod.def).patterns : undefined;
  if (patterns !== undefined) {
    const values = walk.part(def.valueType);
    json.patternProperties = Object.fromEntries(
      patterns.map((pattern: string) => [pattern, values]),
    );
  } else {
    if (walk.target === "draft-07" || walk.target === "draft-2020-12")
      json.propertyNames = walk.part(def.keyType);
    json.additionalProperties = walk.part(def.valueType);
  }
  if (
    !since(3) ||
    def.partial ||
    (since(5) && walk.io === "input" && mayBeOmitted(def.valueType, "input"))
  )
    return;
  const keys = finiteValues(def.keyType);
  if (keys?.length > 0) json.required = since(5) ? keys.map(String) : keys;
}

function writeTuple(def: Fields, json: Fields, walk: Walk): undefined {
  json.type = "array";
  const items = def.items.map((item: Dynamic) => walk.part(item));
  const rest = def.rest ? walk.part(def.rest) : undefined;
  const isBounded = since(5) || walk.target === "openapi-3.0";
  if (walk.target === "openapi-3.0") {
    json.items = { anyOf: def.rest ? [...items, rest] : items };
  } else {
    const isModern = walk.target === "draft-2020-12";
    json[isModern ? "prefixItems" : "items"] = items;
    if (def.rest || isBounded) json[isModern ? "items" : "additionalItems"] = rest ?? false;
    if (def.rest && !since(1, 1)) json.items = rest;
  }
  if (isBounded) {
    let least = items.length + (def.rest && !since(5) ? 1 : 0);
    while (since(5) && least > 0 && mayBeOmitted(def.items[least - 1], walk.io)) least -= 1;
    if (least > 0) json.minItems = least;
    if (!def.rest) json.maxItems = items.length;
  }
  writeBounds(limitsOf(def), json, "minItems", "maxItems");
}

function writeFile(def: Fields, json: Fields): undefined {
  const limits = limitsOf(def);
  Object.assign(json, { type: "string", format: "binary", contentEncoding: "binary" });
  writeBounds(limits, json, "minLength", "maxLength");
  if (limits.mime === undefined) return;
  if (limits.mime.length === 1) json.contentMediaType = limits.mime[0];
  else
    json.anyOf = since(3)
      ? limits.mime.map((contentMediaType: string) => ({ contentMediaType }))
      : unmodelled("a file of several types");
}
