// The `z` namespace of zod 3.
import { isUnknown } from "passport:host";
import type { Dynamic, Fields } from "../../shared/values.ts";
import { ZodBigInt, ZodDate, ZodNumber, ZodString } from "./checked.ts";
import {
  ZodAny,
  ZodArray,
  ZodBoolean,
  ZodDiscriminatedUnion,
  ZodEffects,
  ZodEnum,
  ZodFunction,
  ZodIntersection,
  ZodLazy,
  ZodLiteral,
  ZodMap,
  ZodNaN,
  ZodNativeEnum,
  ZodNever,
  ZodNull,
  ZodNullable,
  ZodObject,
  ZodOptional,
  ZodPromise,
  ZodRecord,
  ZodSet,
  ZodSymbol,
  ZodTuple,
  ZodType,
  ZodUndefined,
  ZodUnion,
  ZodUnknown,
  ZodVoid,
} from "./types.ts";

export * from "./checked.ts";
export * from "./types.ts";
export { NEVER, ZodError, ZodIssueCode } from "../issues.ts";
export { ZodType as Schema, ZodType as ZodSchema, ZodEffects as ZodTransformer };

export const string = ZodString.create;
export const number = ZodNumber.create;
export const array = ZodArray.create;
export const object = ZodObject.create;
export const union = ZodUnion.create;
export const intersection = ZodIntersection.create;
export const tuple = ZodTuple.create;
export const optional = ZodOptional.create;
export const nullable = ZodNullable.create;
export const effect = ZodEffects.create;
const enumeration = ZodEnum.create;

/** Servers test for this to tell zod 4 from zod 3, so it must be certainly absent. */
export const toJSONSchema = undefined;

function make(kind: typeof ZodType, typeName: string, params: Dynamic, fields?: Fields): Dynamic {
  return new kind({ typeName, ...fields, description: params?.description });
}

export function boolean(params?: Dynamic): ZodBoolean {
  return new ZodBoolean({
    typeName: "ZodBoolean",
    coerce: params?.coerce ?? false,
    description: params?.description,
  });
}

export function bigint(params?: Dynamic): ZodBigInt {
  return make(ZodBigInt, "ZodBigInt", params, { checks: [], coerce: params?.coerce });
}
export function date(params?: Dynamic): ZodDate {
  return make(ZodDate, "ZodDate", params, { checks: [], coerce: params?.coerce });
}
export function any(params?: Dynamic): ZodAny {
  return make(ZodAny, "ZodAny", params);
}
export function unknown(params?: Dynamic): ZodUnknown {
  return make(ZodUnknown, "ZodUnknown", params);
}
export function never(params?: Dynamic): ZodNever {
  return make(ZodNever, "ZodNever", params);
}
export function nan(params?: Dynamic): ZodNaN {
  return make(ZodNaN, "ZodNaN", params);
}
export function symbol(params?: Dynamic): ZodSymbol {
  return make(ZodSymbol, "ZodSymbol", params);
}
export function literal(value: Dynamic, params?: Dynamic): ZodLiteral {
  return make(ZodLiteral, "ZodLiteral", params, { value });
}
export function nativeEnum(values: Dynamic, params?: Dynamic): ZodNativeEnum {
  return make(ZodNativeEnum, "ZodNativeEnum", params, { values });
}
export function lazy(getter: Dynamic, params?: Dynamic): ZodLazy {
  return make(ZodLazy, "ZodLazy", params, { getter });
}
export function promise(type: Dynamic, params?: Dynamic): ZodPromise {
  return make(ZodPromise, "ZodPromise", params, { type });
}
export function strictObject(shape: Dynamic, params?: Dynamic): ZodObject {
  return object(shape, params).strict();
}
export function pipeline(first: Dynamic, second: Dynamic): Dynamic {
  return first.pipe(second);
}
export function ostring(): ZodOptional {
  return string().optional();
}
export function onumber(): ZodOptional {
  return number().optional();
}
export function oboolean(): ZodOptional {
  return boolean().optional();
}
export function setErrorMap(): void {}
function nullType(params?: Dynamic): ZodNull {
  return make(ZodNull, "ZodNull", params);
}
function undefinedType(params?: Dynamic): ZodUndefined {
  return make(ZodUndefined, "ZodUndefined", params);
}
function voidType(params?: Dynamic): ZodVoid {
  return make(ZodVoid, "ZodVoid", params);
}
function functionType(): ZodFunction {
  return make(ZodFunction, "ZodFunction", undefined);
}
function instanceOf(kind: Dynamic): Dynamic {
  return custom((value: Dynamic) => value !== undefined && value instanceof kind);
}

export function set(valueType: Dynamic, params?: Dynamic): ZodSet {
  return make(ZodSet, "ZodSet", params, { valueType, minSize: null, maxSize: null });
}

export function map(keyType: Dynamic, valueType: Dynamic, params?: Dynamic): ZodMap {
  return make(ZodMap, "ZodMap", params, { keyType, valueType });
}

export function discriminatedUnion(
  discriminator: string,
  options: Dynamic,
  params?: Dynamic,
): ZodDiscriminatedUnion {
  return make(ZodDiscriminatedUnion, "ZodDiscriminatedUnion", params, { discriminator, options });
}

export function record(first: Dynamic, second?: Dynamic, third?: Dynamic): ZodRecord {
  if (isUnknown(second) || second instanceof ZodType) {
    return make(ZodRecord, "ZodRecord", third, { keyType: first, valueType: second });
  }
  return make(ZodRecord, "ZodRecord", second, { keyType: string(), valueType: first });
}

export function preprocess(transform: Dynamic, schema: Dynamic, params?: Dynamic): ZodEffects {
  return effect(schema, { type: "preprocess", transform }, params);
}

export function custom(test?: Dynamic): Dynamic {
  return test ? any().refine(test) : any();
}

export const coerce = {
  string: (params?: Dynamic): ZodString => string({ ...params, coerce: true }),
  number: (params?: Dynamic): ZodNumber => number({ ...params, coerce: true }),
  boolean: (params?: Dynamic): ZodBoolean => boolean({ ...params, coerce: true }),
  bigint: (params?: Dynamic): ZodBigInt => bigint({ ...params, coerce: true }),
  date: (params?: Dynamic): ZodDate => date({ ...params, coerce: true }),
};

export const late = {
  object: (shape: Dynamic, params?: Dynamic): ZodObject => object({}, params)._with({ shape }),
};

export const ZodFirstPartyTypeKind = Object.fromEntries(
  (
    "String Number NaN BigInt Boolean Date Symbol Undefined Null Any Unknown Never Void Array Object Union " +
    "DiscriminatedUnion Intersection Tuple Record Map Set Function Lazy Literal Enum Effects NativeEnum Optional " +
    "Nullable Default Catch Promise Branded Pipeline Readonly"
  )
    .split(" ")
    .map((kind) => [`Zod${kind}`, `Zod${kind}`]),
);

export {
  enumeration as enum,
  functionType as function,
  instanceOf as instanceof,
  nullType as null,
  undefinedType as undefined,
  voidType as void,
};
