// `@valibot/to-json-schema`, for its default target and draft 2020-12.
import { isUnknown } from "passport:host";
import { isKnown, unmodelled, type Dynamic, type Fields } from "../shared/values.ts";

const DIALECTS: Record<string, string> = {
  "draft-07": "http://json-schema.org/draft-07/schema#",
  "draft-2020-12": "https://json-schema.org/draft/2020-12/schema",
};

const FORMATS: Record<string, string> = {
  email: "email",
  url: "uri",
  uuid: "uuid",
  ipv4: "ipv4",
  ipv6: "ipv6",
  iso_date: "date",
  iso_time: "time",
  iso_date_time: "date-time",
  iso_timestamp: "date-time",
};

const LOWER_BOUNDS: Record<string, string> = { min_value: "minimum", gt_value: "exclusiveMinimum" };
const UPPER_BOUNDS: Record<string, string> = { max_value: "maximum", lt_value: "exclusiveMaximum" };

function refuse(item: Fields, config: Fields): void {
  if ((config.errorMode ?? "throw") === "throw")
    throw new Error(`valibot's ${item.type} cannot be converted to JSON Schema`);
}

function applyAction(json: Fields, action: Fields, config: Fields): void {
  const { type, requirement } = action;
  const raise = (keyword: string, value: number): number =>
    (json[keyword] = Math.max(json[keyword] ?? value, value));
  const lower = (keyword: string, value: number): number =>
    (json[keyword] = Math.min(json[keyword] ?? value, value));
  const unit = json.type === "array" ? "Items" : "Length";
  if (config.ignoreActions?.includes(type)) return;
  if (type === "metadata") Object.assign(json, action.metadata);
  else if (action.kind === "metadata") json[type] = action[type];
  else if (type in FORMATS) json.format = FORMATS[type];
  else if (type in LOWER_BOUNDS) raise(LOWER_BOUNDS[type], requirement);
  else if (type in UPPER_BOUNDS) lower(UPPER_BOUNDS[type], requirement);
  else if (type === "integer") json.type = "integer";
  else if (type === "multiple_of") json.multipleOf = requirement;
  else if (type === "regex") json.pattern ??= requirement.source;
  else if (type === "non_empty") raise(`min${unit}`, 1);
  else if (!type.endsWith("length")) refuse(action, config);
  if (type === "min_length" || type === "length") raise(`min${unit}`, requirement);
  if (type === "max_length" || type === "length") lower(`max${unit}`, requirement);
}

function flatten(schema: Dynamic): Dynamic[] {
  return !isUnknown(schema) && "pipe" in schema ? schema.pipe.flatMap(flatten) : [schema];
}

function convertPipe(schema: Fields, config: Fields): Dynamic {
  let items = flatten(schema);
  const [unknownItem] = items.filter(isUnknown);
  if (isUnknown(unknownItem)) return unknownItem;
  if (config.typeMode === "output")
    items = items.slice(items.findLastIndex((item) => item.kind === "schema"));
  const json = convert(items[0], config);
  for (const item of items.slice(1)) {
    if (config.typeMode === "input" && (item.kind === "schema" || item.type === "transform")) break;
    if (item.kind === "schema") return unmodelled("a valibot pipe of several schemas");
    applyAction(json, item, config);
  }
  return json;
}

function withDefault(json: Dynamic, schema: Fields): Dynamic {
  if (isUnknown(json) || (!isUnknown(schema.default) && schema.default === undefined)) return json;
  return {
    ...json,
    default: isKnown(schema.default, "function") ? schema.default() : schema.default,
  };
}

function convertObject(schema: Fields, config: Fields): Fields {
  const entries = Object.entries<Dynamic>(schema.entries);
  const json: Fields = {
    type: "object",
    properties: Object.fromEntries(entries.map(([key, field]) => [key, convert(field, config)])),
    required: entries
      .filter(([, field]) => !["optional", "exact_optional", "nullish"].includes(field.type))
      .map(([key]) => key),
  };
  if (schema.type === "strict_object") json.additionalProperties = false;
  if (schema.type === "object_with_rest") json.additionalProperties = convert(schema.rest, config);
  return json;
}

function convert(schema: Dynamic, config: Fields): Dynamic {
  if (isUnknown(schema)) return schema;
  if ("pipe" in schema) return convertPipe(schema, config);
  const each = (parts: Dynamic[]): Dynamic[] => parts.map((part) => convert(part, config));
  switch (schema.type) {
    case "string":
    case "number":
    case "boolean":
    case "null":
      return { type: schema.type };
    case "any":
    case "unknown":
      return {};
    case "never":
      return { not: {} };
    case "optional":
    case "exact_optional":
    case "undefinedable":
      return withDefault(convert(schema.wrapped, config), schema);
    case "nullable":
    case "nullish":
      return withDefault({ anyOf: [convert(schema.wrapped, config), { type: "null" }] }, schema);
    case "object":
    case "loose_object":
    case "strict_object":
    case "object_with_rest":
      return convertObject(schema, config);
    case "array":
      return { type: "array", items: convert(schema.item, config) };
    case "tuple":
    case "strict_tuple": {
      const [head, tail] =
        config.target === "draft-2020-12" ? ["prefixItems", "items"] : ["items", "additionalItems"];
      return {
        type: "array",
        [head]: each(schema.items),
        minItems: schema.items.length,
        [tail]: schema.type === "tuple" ? undefined : false,
      };
    }
    case "record":
      return {
        type: "object",
        propertyNames: convert(schema.key, config),
        additionalProperties: convert(schema.value, config),
      };
    case "literal":
      return { const: schema.literal };
    case "enum":
    case "picklist": {
      const type = ["string", "number"].find((kind) =>
        schema.options.every((option: Dynamic) => typeof option === kind),
      );
      return { enum: schema.options, type: type ?? ["string", "number"] };
    }
    case "union":
      return { anyOf: each(schema.options) };
    case "variant":
      return { oneOf: each(schema.options) };
    case "intersect":
      return { allOf: each(schema.options) };
    case "date":
      refuse(schema, config);
      return {};
    default:
      return unmodelled(`valibot's ${schema.type} schema`);
  }
}

export function toJsonSchema(schema: Dynamic, config: Fields = {}): Dynamic {
  const dialect = DIALECTS[config.target ?? "draft-07"];
  if (!dialect || config.definitions || config.overrideSchema || config.overrideAction)
    return unmodelled("this configuration of valibot's converter");
  const json = convert(schema, config);
  return isUnknown(json) ? json : { ...json, $schema: dialect };
}

export function toStandardJsonSchema(schema: Dynamic): Fields {
  const converter = (typeMode: string) => (options: Fields) =>
    toJsonSchema(schema, { typeMode, target: options.target, ...options.libraryOptions });
  return {
    "~standard": {
      ...schema["~standard"],
      jsonSchema: { input: converter("input"), output: converter("output") },
    },
  };
}
