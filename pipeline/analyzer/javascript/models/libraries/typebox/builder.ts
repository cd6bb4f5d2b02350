// TypeBox builds JSON Schema directly. `@sinclair/typebox` (0.x) and `typebox` (1.x) differ in a few spellings.
import { isUnknown } from "passport:host";
import { unmodelled, type Dynamic, type Fields } from "../shared/values.ts";

const OPTIONAL = Symbol.for("TypeBox.Optional");

function typed(type: string): (options?: Fields) => Fields {
  return (options) => ({ ...options, type });
}

function literal(value: Dynamic, options?: Fields): Fields {
  return { ...options, const: value, type: typeof value };
}

function object(properties: Fields, options?: Fields): Fields {
  const required = Object.keys(properties).filter((key) => !properties[key][OPTIONAL]);
  return {
    ...options,
    type: "object",
    required: required.length > 0 ? required : undefined,
    properties,
  };
}

function optional(schema: Dynamic, isOptional = true): Dynamic {
  return isUnknown(schema) ? schema : { ...schema, [OPTIONAL]: isOptional };
}

export function typeBuilder(isLegacy: boolean): Fields {
  const union = (members: Dynamic[], options?: Fields): Fields =>
    isLegacy && members.length === 1
      ? { ...options, ...members[0] }
      : { ...options, anyOf: members };
  const derive = (base: Fields, entries: [string, Dynamic][], options?: Fields): Fields =>
    base.type === "object" && "properties" in base
      ? object(Object.fromEntries(entries), {
          ...(isLegacy ? base : {}),
          $id: undefined,
          ...options,
        })
      : unmodelled("deriving from a TypeBox schema that is no object");
  const fieldsOf = (base: Fields): [string, Dynamic][] => Object.entries(base.properties ?? {});
  const keysOf = (keys: Dynamic): string[] =>
    Array.isArray(keys) ? keys : unmodelled("TypeBox keys given as a schema");
  const builder: Fields = {
    String: typed("string"),
    Number: typed("number"),
    Integer: typed("integer"),
    Boolean: typed("boolean"),
    Null: typed("null"),
    Any: (options?: Fields) => ({ ...options }),
    Unknown: (options?: Fields) => ({ ...options }),
    Unsafe: (options?: Fields) => ({ ...options }),
    Never: (options?: Fields) => ({ ...options, not: {} }),
    Literal: literal,
    Object: object,
    Optional: optional,
    Readonly: (schema: Dynamic) => schema,
    Union: union,
    Array: (items: Dynamic, options?: Fields) => ({ ...options, type: "array", items }),
    Enum(members: Dynamic, options?: Fields): Fields {
      const values = Array.isArray(members)
        ? members
        : Object.values(members).filter((value: Dynamic) => typeof members[value] !== "number");
      return isLegacy
        ? union(
            values.map((value) => literal(value)),
            options,
          )
        : { ...options, enum: values };
    },
    Tuple: (items: Dynamic[], options?: Fields) => ({
      ...options,
      type: "array",
      items,
      additionalItems: false,
      minItems: items.length,
      maxItems: isLegacy ? items.length : undefined,
    }),
    Intersect: (allOf: Fields[], options?: Fields) => ({
      ...options,
      type: isLegacy && allOf.every((member) => member.type === "object") ? "object" : undefined,
      allOf,
    }),
    Record(key: Fields, value: Dynamic, options?: Fields): Fields {
      if (key.type !== "string" || "const" in key)
        return unmodelled("a TypeBox record whose keys are not plain texts");
      return {
        ...options,
        type: "object",
        patternProperties: { [key.pattern ?? (isLegacy ? "^(.*)$" : "^.*$")]: value },
      };
    },
    Partial: (base: Fields, options?: Fields) =>
      derive(
        base,
        fieldsOf(base).map(([key, field]) => [key, optional(field)]),
        options,
      ),
    Required: (base: Fields, options?: Fields) =>
      derive(
        base,
        fieldsOf(base).map(([key, field]) => [key, optional(field, false)]),
        options,
      ),
    Pick: (base: Fields, keys: Dynamic, options?: Fields) =>
      derive(
        base,
        fieldsOf(base).filter(([key]) => keysOf(keys).includes(key)),
        options,
      ),
    Omit: (base: Fields, keys: Dynamic, options?: Fields) =>
      derive(
        base,
        fieldsOf(base).filter(([key]) => !keysOf(keys).includes(key)),
        options,
      ),
  };
  for (const name of [
    "Composite",
    "Const",
    "Cyclic",
    "Date",
    "Index",
    "KeyOf",
    "Recursive",
    "Ref",
    "RegExp",
    "TemplateLiteral",
    "Transform",
  ]) {
    builder[name] = () => unmodelled(`TypeBox's ${name}`);
  }
  return builder;
}
