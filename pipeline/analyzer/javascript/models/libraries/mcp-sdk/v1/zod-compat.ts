// How the first generation of the SDK takes zod schemas. It knows zod 4 from 1.23 on.
import { isUnknown } from "passport:host";
import { isKnown, type Dynamic, type Fields } from "../../shared/values.ts";
import { zodToJsonSchema } from "../../zod-to-json-schema/index.ts";
import { ZodObject as Object3, ZodType as Type3 } from "../../zod/v3/types.ts";
import { toJSONSchema } from "../../zod/v4/json-schema.ts";
import { since } from "./edition.ts";

const knowsZod4 = since(23);

export function isZ4Schema(schema: Dynamic): boolean {
  return knowsZod4 && schema._zod !== undefined;
}

export function isSchema(value: Dynamic): boolean {
  return (
    isKnown(value, "object") &&
    value !== null &&
    (isKnown(value.safeParse, "function") || isKnown(value._zod, "object"))
  );
}

/** The `zod/mini` object that the SDK wraps around a shape. */
class ShapeObject {
  declare _zod: Fields;

  constructor(shape: Fields) {
    this._zod = { def: { type: "object", shape } };
  }

  get def(): Fields {
    return this._zod.def;
  }
  get shape(): Fields {
    return this._zod.def.shape;
  }
}

export function objectFromShape(shape: Dynamic): Dynamic {
  if (isUnknown(shape)) return shape;
  if (!knowsZod4) return Object3.create(shape);
  let hasZod3 = false;
  let hasZod4 = false;
  for (const field of knownValues(shape)) {
    if (field._zod === undefined) hasZod3 = true;
    else hasZod4 = true;
  }
  if (hasZod3 && hasZod4) throw new Error("a shape mixes zod 3 and zod 4");
  return hasZod3 ? Object3.create(shape) : new ShapeObject(shape);
}

/** The known fields of a shape, including those that are only maybe present. */
export function knownValues(shape: Fields): Dynamic[] {
  return Object.values(shape).filter((field) => !isUnknown(field));
}

export function getObjectShape(schema: Dynamic): Dynamic {
  return schema && (isZ4Schema(schema) ? schema._zod.def.shape : schema.shape);
}

/** The schema as an object schema, or undefined if it is of another kind, such as a union or a refinement. */
export function normalizeObjectSchema(schema: Dynamic): Dynamic {
  if (isUnknown(schema) || !schema) return schema ?? undefined;
  if (!isSchema(schema)) {
    const fields = Object.values(schema);
    return fields.length > 0 && fields.every(isSchema) ? objectFromShape(schema) : undefined;
  }
  const shape = getObjectShape(schema);
  return isUnknown(shape) || shape !== undefined ? schema : undefined;
}

export function toJsonSchemaCompat(schema: Dynamic, options?: Fields): Dynamic {
  if (isUnknown(schema)) return schema;
  const io = options?.pipeStrategy ?? "input";
  if (!isZ4Schema(schema))
    return zodToJsonSchema(schema, {
      strictUnions: options?.strictUnions ?? true,
      pipeStrategy: since(20, 2) ? io : "all",
    });
  const isModern = options?.target === "draft-2020-12" || options?.target === "jsonSchema2019-09";
  return toJSONSchema(schema, { target: isModern ? "draft-2020-12" : "draft-7", io });
}

export function getSchemaDescription(schema: Dynamic): Dynamic {
  return schema.description;
}

export function isSchemaOptional(schema: Dynamic): boolean {
  return isZ4Schema(schema) ? schema._zod.def.type === "optional" : schema.isOptional();
}

export function completable(schema: Dynamic): Dynamic {
  return knowsZod4
    ? schema
    : new Type3({ typeName: "McpCompletable", type: schema, description: schema._def.description });
}
