// mcp-framework writes JSON Schema itself, from a small part of zod 3.
import { isUnknown } from "passport:host";
import { isGiven, type Dynamic, type Fields } from "../shared/values.ts";
import { since } from "./edition.ts";

const BASIC_TYPES: Record<string, string> = {
  ZodNumber: "number",
  ZodBoolean: "boolean",
  ZodArray: "array",
  ZodObject: "object",
};
const TYPES: Record<string, string> = {
  ...BASIC_TYPES,
  ZodNull: "null",
  ZodUndefined: "undefined",
};
const FORMATS: Record<string, string> = { email: "email", url: "uri", uuid: "uuid" };
const WRAPPERS = ["ZodOptional", "ZodNullable", "ZodDefault"];

/** The definitions of a schema's wrappers, outermost first, and last the one that they wrap. */
function layersOf(schema: Dynamic, wrappers: string[]): Fields[] {
  const def = schema._def;
  return wrappers.includes(def.typeName) ? [def, ...layersOf(def.innerType, wrappers)] : [def];
}

function fieldSchema(schema: Dynamic): Dynamic {
  if (isUnknown(schema)) return schema;
  const layers = layersOf(schema, WRAPPERS);
  const def = layers[layers.length - 1];
  const isTypedLiteral =
    def.typeName === "ZodLiteral" && ["number", "boolean"].includes(typeof def.value);
  const json: Fields = {
    type: isTypedLiteral ? typeof def.value : (TYPES[def.typeName] ?? "string"),
    description: layers.map((layer) => layer.description).find(isGiven),
    default: layers.findLast((layer) => layer.typeName === "ZodDefault")?.defaultValue(),
  };
  if (def.typeName === "ZodEnum") json.enum = def.values;
  if (def.typeName === "ZodArray") json.items = fieldSchema(def.type);
  if (def.typeName === "ZodObject") Object.assign(json, objectSchema(def.shape()));
  if (def.typeName === "ZodNumber") addNumberChecks(json, def.checks);
  if (def.typeName === "ZodString") addStringChecks(json, def.checks);
  return json;
}

function addNumberChecks(json: Fields, checks: Fields[]): void {
  for (const { kind, value, inclusive } of checks) {
    if (kind === "int") json.type = "integer";
    if (kind !== "min" && kind !== "max") continue;
    json[kind === "min" ? "minimum" : "maximum"] = value;
    if (!inclusive) json[kind === "min" ? "exclusiveMinimum" : "exclusiveMaximum"] = true;
  }
  if (checks.some((check) => check.kind === "min" && !check.inclusive && check.value === 0))
    json.minimum = 1;
}

function addStringChecks(json: Fields, checks: Fields[]): void {
  for (const { kind, value, regex } of checks) {
    if (kind === "min" || kind === "max") json[`${kind}Length`] = value;
    else if (kind === "regex") json.pattern = regex.source;
    else if (kind in FORMATS) json.format = FORMATS[kind];
  }
}

function objectOf(
  fields: Fields,
  describe: (field: Dynamic) => Dynamic,
  isRequired: (field: Dynamic) => boolean,
): Fields {
  const entries = Object.entries(fields);
  const required = entries.filter(([, field]) => isRequired(field)).map(([name]) => name);
  const properties = Object.fromEntries(entries.map(([name, field]) => [name, describe(field)]));
  return required.length > 0
    ? { type: "object", properties, required }
    : { type: "object", properties };
}

/** A field with only a default counts as required here. */
export function objectSchema(shape: Fields): Fields {
  const isRequired = (field: Dynamic): boolean =>
    isUnknown(field)
      ? field
      : !layersOf(field, WRAPPERS).some(
          (def) => def.typeName === "ZodOptional" || def.typeName === "ZodNullable",
        );
  return objectOf(shape, fieldSchema, isRequired);
}

/** A tool's `schema` is a zod object, or in the older form `{ field: { type, description } }`. */
export function inputSchemaOf(schema: Dynamic): Dynamic {
  if (isUnknown(schema)) return schema;
  if (schema._def?.typeName === "ZodObject") return { required: [], ...objectSchema(schema.shape) };
  const wrappers = since(22) ? WRAPPERS : since(15) ? ["ZodOptional"] : [];
  const describe = ({ type, description }: Fields): Fields => ({
    type: isUnknown(type)
      ? type
      : (BASIC_TYPES[(layersOf(type, wrappers).pop() as Fields).typeName] ?? "string"),
    description,
  });
  return objectOf(
    schema,
    describe,
    (field) => since(15) && !wrappers.includes(field.type._def.typeName),
  );
}
