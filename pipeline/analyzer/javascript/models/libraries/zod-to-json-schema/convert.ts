// Walks zod 3 definitions. It reads only `_def`, so it also serves a bundled copy of the real zod.
import { isUnknown } from "passport:host";
import { distinct, isGiven, type Dynamic, type Fields } from "../shared/values.ts";
import { below, constrain, relativePointer, stepsTo, type Context, type Place } from "./context.ts";
import {
  dateSchema,
  literalSchema,
  nativeEnumSchema,
  numberSchema,
  stringSchema,
} from "./scalars.ts";

export const ignoreOverride = Symbol("ignoreOverride");

const PRIMITIVES: Record<string, string> = {
  ZodString: "string",
  ZodNumber: "number",
  ZodBigInt: "integer",
  ZodBoolean: "boolean",
  ZodNull: "null",
};

/** The JSON Schema of a zod schema, or undefined for one that has none. A zod 4 schema has none. */
export function convert(
  schema: Dynamic,
  place: Place,
  context: Context,
  isDefinition = false,
): Dynamic {
  if (isUnknown(schema)) return schema;
  const def = schema._def;
  const options = context.options;
  const earlier = context.seen.get(def);
  if (options.override) {
    const own = options.override(
      def,
      callbackState(place, context),
      earlier && { def, path: stepsTo(earlier) },
      isDefinition,
    );
    if (own !== ignoreOverride) return own;
  }
  if (earlier !== undefined && !isDefinition) {
    const reference = referenceTo(earlier, place, context);
    if (reference !== undefined) return reference;
  }
  context.seen.set(def, place);
  const json = convertType(def, place, context);
  if (isUnknown(json)) return json;
  if (json !== undefined && isGiven(def.description)) {
    json.description = def.description;
    if (options.markdownDescription) json.markdownDescription = def.description;
  }
  return options.postProcess ? options.postProcess(json, def, callbackState(place, context)) : json;
}

function callbackState(place: Place, context: Context): Fields {
  return { ...context.options, currentPath: stepsTo(place), seen: context.seen };
}

function referenceTo(target: Place, place: Place, context: Context): Fields | undefined {
  const strategy = context.options.$refStrategy;
  if (strategy === "root") return { $ref: stepsTo(target).join("/") };
  if (strategy === "relative") return { $ref: relativePointer(stepsTo(place), stepsTo(target)) };
  for (let outer = place.parent; outer !== undefined; outer = outer.parent) {
    if (outer === target) return anything(place, context);
  }
  return strategy === "seen" ? anything(place, context) : undefined;
}

export function anything(place: Place, context: Context): Fields {
  const options = context.options;
  if (options.target !== "openAi") return {};
  context.usesOpenAiAny = true;
  const steps = [...options.basePath, options.definitionPath, options.openAiAnyTypeName];
  return {
    $ref:
      options.$refStrategy === "relative"
        ? relativePointer(steps, stepsTo(place))
        : steps.join("/"),
  };
}

function convertType(def: Fields, place: Place, context: Context): Dynamic {
  switch (def.typeName) {
    case "ZodString":
      return stringSchema(def, context);
    case "ZodOptional":
      return place.isProperty
        ? convert(def.innerType, place, context)
        : optionalSchema(def, place, context);
    case "ZodNumber":
      return numberSchema({ type: "number" }, def, context);
    case "ZodObject":
      return objectSchema(def, place, context);
    case "ZodBoolean":
      return { type: "boolean" };
    case "ZodEnum":
      return { type: "string", enum: isUnknown(def.values) ? def.values : Array.from(def.values) };
    case "ZodArray":
      return arraySchema(def, place, context);
    case "ZodDefault": {
      const inner = convert(def.innerType, place, context);
      return isUnknown(inner) ? inner : { ...inner, default: def.defaultValue() };
    }
    case "ZodUnion":
    case "ZodDiscriminatedUnion":
      return unionSchema(def.options, place, context);
    case "ZodEffects":
      return context.options.effectStrategy === "input"
        ? convert(def.schema, place, context)
        : anything(place, context);
    case "ZodNullable":
      return nullableSchema(def.innerType, place, context);
    case "ZodAny":
    case "ZodUnknown":
      return anything(place, context);
    case "ZodRecord":
      return recordSchema(def, place, context);
    case "ZodLiteral":
      return literalSchema(def.value, context);
    default:
      return convertRareType(def, place, context);
  }
}

function convertRareType(def: Fields, place: Place, context: Context): Dynamic {
  const { target, dateStrategy, mapStrategy } = context.options;
  switch (def.typeName) {
    case "ZodNativeEnum":
      return nativeEnumSchema(def.values);
    case "ZodLazy":
      return convert(def.getter(), place, context);
    case "ZodBranded":
    case "ZodPromise":
      return convert(def.type, place, context);
    case "ZodReadonly":
    case "ZodCatch":
      return convert(def.innerType, place, context);
    case "ZodPipeline":
      return pipelineSchema(def, place, context);
    case "ZodIntersection":
      return intersectionSchema(def, place, context);
    case "ZodTuple":
      return tupleSchema(def, place, context);
    case "ZodBigInt":
      return numberSchema({ type: "integer", format: "int64" }, def, context);
    case "ZodDate":
      return dateSchema(def, dateStrategy, context);
    case "ZodNull":
      return target === "openApi3" ? { enum: ["null"], nullable: true } : { type: "null" };
    case "ZodUndefined":
      return { not: anything(place, context) };
    case "ZodNever":
    case "ZodNaN":
      return target === "openAi" ? undefined : { not: {} };
    case "ZodSet": {
      const json = {
        type: "array",
        uniqueItems: true,
        items: convert(def.valueType, below(place, "items"), context),
      };
      if (def.minSize) constrain(json, "minItems", def.minSize.value, def.minSize, context);
      if (def.maxSize) constrain(json, "maxItems", def.maxSize.value, def.maxSize, context);
      return json;
    }
    case "ZodMap":
      return mapStrategy === "record"
        ? recordSchema(def, place, context)
        : mapSchema(def, place, context);
    default:
      return undefined;
  }
}

function isWritten(json: Dynamic): boolean {
  return isUnknown(json) || json !== undefined;
}

function objectSchema(def: Fields, place: Place, context: Context): Dynamic {
  const shape = def.shape();
  if (isUnknown(shape)) return { type: "object", properties: shape, required: shape };
  const properties: Fields = {};
  const required: string[] = [];
  const parent = below(place, "properties");
  for (const key of Object.keys(shape)) {
    let field = shape[key];
    if (isUnknown(field)) {
      properties[key] = field;
      if (!field.isOptional()) required.push(key);
      continue;
    }
    if (field?._def === undefined) continue;
    let optional = mayBeLeftOut(field);
    if (context.options.target === "openAi" && optional) {
      if (field._def.typeName === "ZodOptional") field = field._def.innerType;
      if (!field.isNullable()) field = field.nullable();
      optional = false;
    }
    const json = convert(field, { parent, step: key, isProperty: true }, context);
    if (!isWritten(json)) continue;
    properties[key] = json;
    if (!optional) required.push(key);
  }
  const json: Fields = { type: "object", properties };
  if (required.length > 0) json.required = required;
  const additional = additionalProperties(def, place, context);
  if (isWritten(additional)) json.additionalProperties = additional;
  return json;
}

function mayBeLeftOut(field: Dynamic): boolean {
  try {
    return field.isOptional();
  } catch {
    return true;
  }
}

function additionalProperties(def: Fields, place: Place, context: Context): Dynamic {
  if (isUnknown(def.catchall) || def.catchall._def.typeName !== "ZodNever") {
    return convert(def.catchall, below(place, "additionalProperties"), context);
  }
  const options = context.options;
  const open =
    def.unknownKeys === "passthrough" ||
    (def.unknownKeys === "strip" && options.removeAdditionalStrategy === "strict");
  return open ? options.allowedAdditionalProperties : options.rejectedAdditionalProperties;
}

function arraySchema(def: Fields, place: Place, context: Context): Fields {
  const json: Fields = { type: "array" };
  if (isUnknown(def.type) || (def.type?._def && def.type._def.typeName !== "ZodAny")) {
    json.items = convert(def.type, below(place, "items"), context);
  }
  const least = def.exactLength ?? def.minLength;
  const most = def.exactLength ?? def.maxLength;
  if (least) constrain(json, "minItems", least.value, least, context);
  if (most) constrain(json, "maxItems", most.value, most, context);
  return json;
}

function optionalSchema(def: Fields, place: Place, context: Context): Fields {
  const inner = convert(def.innerType, below(place, "anyOf", "1"), context);
  return isWritten(inner)
    ? { anyOf: [{ not: anything(place, context) }, inner] }
    : anything(place, context);
}

function isBarePrimitive(schema: Dynamic): boolean {
  return !isUnknown(schema) && schema._def.typeName in PRIMITIVES && !schema._def.checks?.length;
}

function nullableSchema(inner: Dynamic, place: Place, context: Context): Dynamic {
  const asFlag = context.options.target === "openApi3";
  if (isBarePrimitive(inner)) {
    const type = PRIMITIVES[inner._def.typeName];
    return asFlag ? { type, nullable: true } : { type: [type, "null"] };
  }
  const json = convert(inner, asFlag ? place : below(place, "anyOf", "0"), context);
  if (isUnknown(json) || json === undefined) return json;
  if (!asFlag) return { anyOf: [json, { type: "null" }] };
  return "$ref" in json ? { allOf: [json], nullable: true } : { ...json, nullable: true };
}

function oneOrMany(types: string[]): Dynamic {
  const kinds = distinct(types);
  return kinds.length > 1 ? kinds : kinds[0];
}

function literalType(value: Dynamic): string | undefined {
  if (value === null) return "null";
  if (typeof value === "bigint") return "integer";
  return ["string", "number", "boolean"].includes(typeof value) ? typeof value : undefined;
}

/** Unions of plain types, of literals or of enums collapse into one schema. */
function collapsedUnion(members: Dynamic[]): Fields | undefined {
  if (members.every(isBarePrimitive))
    return { type: oneOrMany(members.map((member) => PRIMITIVES[member._def.typeName])) };
  const defs = members.map((member) => member._def);
  if (
    defs.every((def) => def.typeName === "ZodLiteral" && !def.description && literalType(def.value))
  ) {
    const values = defs.map((def) => def.value);
    return { type: oneOrMany(values.map(literalType) as string[]), enum: distinct(values) };
  }
  if (defs.every((def) => def.typeName === "ZodEnum"))
    return { type: "string", enum: distinct(defs.flatMap((def) => def.values)) };
  return undefined;
}

function unionSchema(members: Dynamic, place: Place, context: Context): Dynamic {
  if (isUnknown(members)) return members;
  const unknownMember = members.filter(isUnknown);
  if (unknownMember.length > 0) return unknownMember[0];
  const collapsed = context.options.target === "openApi3" ? undefined : collapsedUnion(members);
  if (collapsed) return collapsed;
  const anyOf = members
    .map((member: Dynamic, index: number) =>
      convert(member, below(place, "anyOf", `${index}`), context),
    )
    .filter(
      (json: Dynamic) =>
        isUnknown(json) ||
        (json && (!context.options.strictUnions || Object.keys(json).length > 0)),
    );
  return anyOf.length > 0 ? { anyOf } : undefined;
}

function recordSchema(def: Fields, place: Place, context: Context): Dynamic {
  if (isUnknown(def.keyType)) return def.keyType;
  const options = context.options;
  const key = def.keyType._def;
  if (options.target === "openApi3" && key.typeName === "ZodEnum") {
    const properties: Fields = {};
    for (const name of key.values)
      properties[name] = convert(def.valueType, below(place, "properties", name), context) ?? {};
    return {
      type: "object",
      required: key.values,
      properties,
      additionalProperties: options.rejectedAdditionalProperties,
    };
  }
  const values = convert(def.valueType, below(place, "additionalProperties"), context);
  const json: Fields = {
    type: "object",
    additionalProperties: isWritten(values) ? values : options.allowedAdditionalProperties,
  };
  if (options.target === "openApi3") return json;
  const text = key.typeName === "ZodBranded" ? key.type._def : key;
  if (key.typeName === "ZodEnum") {
    json.propertyNames = { enum: key.values };
  } else if (text.typeName === "ZodString" && text.checks?.length) {
    json.propertyNames =
      text === key ? stringSchema(key, context) : convert(key.type, place, context);
    delete json.propertyNames.type;
  }
  return json;
}

function mapSchema(def: Fields, place: Place, context: Context): Fields {
  const pair = below(place, "items", "items");
  const items = [def.keyType, def.valueType].map(
    (part, index) => convert(part, below(pair, `${index}`), context) ?? anything(place, context),
  );
  return {
    type: "array",
    maxItems: 125,
    items: { type: "array", items, minItems: 2, maxItems: 2 },
  };
}

function tupleSchema(def: Fields, place: Place, context: Context): Fields {
  const items = def.items
    .map((item: Dynamic, index: number) =>
      convert(item, below(place, "items", `${index}`), context),
    )
    .filter(isWritten);
  const minItems = def.items.length;
  if (!def.rest) return { type: "array", minItems, maxItems: minItems, items };
  return {
    type: "array",
    minItems,
    items,
    additionalItems: convert(def.rest, below(place, "additionalItems"), context),
  };
}

function pipelineSchema(def: Fields, place: Place, context: Context): Dynamic {
  const strategy = context.options.pipeStrategy;
  if (strategy === "input" || strategy === "output")
    return convert(strategy === "input" ? def.in : def.out, place, context);
  const first = convert(def.in, below(place, "allOf", "0"), context);
  const second = convert(def.out, below(place, "allOf", isWritten(first) ? "1" : "0"), context);
  return { allOf: [first, second].filter(isWritten) };
}

/** Closed objects are opened, or their intersection would be empty. */
function intersectionSchema(def: Fields, place: Place, context: Context): Dynamic {
  const allOf: Dynamic[] = [];
  let closed = context.options.target === "jsonSchema2019-09";
  for (const side of [
    convert(def.left, below(place, "allOf", "0"), context),
    convert(def.right, below(place, "allOf", "1"), context),
  ]) {
    if (isUnknown(side)) return side;
    if (side === undefined) continue;
    if (side.type !== "string" && "allOf" in side) {
      allOf.push(...side.allOf);
      closed &&= side.unevaluatedProperties !== undefined;
    } else {
      const member = { ...side };
      if (member.additionalProperties === false) delete member.additionalProperties;
      else closed = false;
      allOf.push(member);
    }
  }
  if (allOf.length === 0) return undefined;
  return closed ? { allOf, unevaluatedProperties: false } : { allOf };
}
