// Rewrites that recent releases of zod 4 apply to a finished JSON Schema.
import { isUnknown } from "passport:host";
import { asList, distinct, isRecord, type Dynamic, type Fields } from "../../shared/values.ts";

const OBJECT_KEYWORDS = ["type", "properties", "required", "additionalProperties"];

/** A union of bare types becomes a list of types. */
export function compactUnion(json: Fields): void {
  const options = json.anyOf;
  if (options === undefined || isUnknown(options) || options.length === 0 || "type" in json) return;
  const types: string[] = [];
  for (const option of options) {
    if (isUnknown(option)) return;
    compactUnion(option);
    if (!("type" in option) || Object.keys(option).length !== 1) return;
    types.push(...asList(option.type));
  }
  const kinds = distinct(types);
  delete json.anyOf;
  json.type = kinds.length === 1 ? kinds[0] : kinds;
}

export function isSameJson(left: Dynamic, right: Dynamic): boolean {
  return left === right || JSON.stringify(left) === JSON.stringify(right);
}

function distinctJson(values: Dynamic[]): Dynamic[] {
  return values.filter(
    (value, index) =>
      value !== undefined && values.findIndex((other) => isSameJson(value, other)) === index,
  );
}

function constraintOnOthers(object: Fields): Dynamic {
  const others = object.additionalProperties;
  return isRecord(others) && Object.keys(others).length > 0 ? others : undefined;
}

function mergedObjects(objects: Fields[]): Fields | undefined {
  const isPlain = (object: Fields): boolean =>
    object.type === "object" &&
    Object.keys(object).every((keyword) => OBJECT_KEYWORDS.includes(keyword));
  if (!objects.every(isPlain)) return undefined;
  const properties: Fields = {};
  for (const key of distinct(objects.flatMap((object) => Object.keys(object.properties ?? {})))) {
    const parts = distinctJson(
      objects.map((object) => object.properties?.[key] ?? constraintOnOthers(object)),
    );
    properties[key] = parts.length === 1 ? parts[0] : (mergedObjects(parts) ?? { allOf: parts });
  }
  const merged: Fields = { type: "object", properties };
  const required = distinct(objects.flatMap((object) => object.required ?? []));
  if (required.length > 0) merged.required = required;
  const others = distinctJson(objects.map(constraintOnOthers));
  if (objects.every((object) => object.additionalProperties === false))
    merged.additionalProperties = false;
  else if (others.length > 0)
    merged.additionalProperties = others.length === 1 ? others[0] : { allOf: others };
  return merged;
}

/** An intersection of plain objects becomes one object, distributed over a union if it has one. */
export function foldIntersection(json: Fields): void {
  const members: Fields[] = json.allOf;
  if (OBJECT_KEYWORDS.some((keyword) => keyword in json)) return;
  const union = members.find((member) => "oneOf" in member || "anyOf" in member);
  let folded = union === undefined ? mergedObjects(members) : undefined;
  if (union !== undefined && Object.keys(union).length === 1) {
    const [keyword] = Object.keys(union);
    const others = members.filter((member) => member !== union);
    const branches = union[keyword].map((branch: Fields) => mergedObjects([...others, branch]));
    if (!branches.includes(undefined)) folded = { [keyword]: branches };
  }
  if (folded === undefined) return;
  delete json.allOf;
  Object.assign(json, folded);
}

/** Property names are texts, so a numeric key schema is respelled. */
export function asKeySchema(json: Dynamic): Dynamic {
  if (isUnknown(json) || json.type === "string") return json;
  const key = { ...json };
  for (const keyword of ["anyOf", "oneOf"])
    if (keyword in key) key[keyword] = key[keyword].map(asKeySchema);
  const types = asList(key.type);
  const isNumeric =
    !types.includes("string") && (types.includes("number") || types.includes("integer"));
  const values = key.enum ?? asList(key.const);
  if (!isNumeric && !values.some((value: Dynamic) => typeof value === "number")) return key;
  for (const keyword of [
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "format",
    "id",
  ])
    delete key[keyword];
  const spelled = (value: Dynamic): Dynamic => (typeof value === "number" ? String(value) : value);
  if ("enum" in key) key.enum = key.enum.map(spelled);
  if ("const" in key) key.const = spelled(key.const);
  if (isNumeric) key.type = "string";
  if (isNumeric && values.length === 0)
    key.pattern = types.includes("number") ? "^-?\\d+(?:\\.\\d+)?$" : "^-?\\d+$";
  return key;
}
