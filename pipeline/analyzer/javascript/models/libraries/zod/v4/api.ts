// The `z` namespace of zod 4.
import { isUnknown } from "passport:host";
import { asList, isKnown, type Dynamic, type Fields } from "../../shared/values.ts";
import { reject } from "../issues.ts";
import { optionsOf } from "./checks.ts";
import { since } from "./edition.ts";
import { Registry } from "./registry.ts";
import { ZodBigInt, ZodDate, ZodNumber, ZodString, ZodStringFormat } from "./scalars.ts";
import * as types from "./types.ts";

export * from "./checks.ts";
export * from "./scalars.ts";
export * from "./types.ts";
export * as core from "./core.ts";
export { NEVER, ZodError, ZodError as ZodRealError, ZodIssueCode } from "../issues.ts";
export { fromJSONSchema } from "./from-json-schema.ts";
export { toJSONSchema } from "./json-schema.ts";
export { globalRegistry } from "./registry.ts";
export { enumOf as enum, enumOf as nativeEnum } from "./types.ts";

type Schema = types.ZodType;

export function string(): ZodString {
  return new ZodString({ type: "string" });
}
export function number(): ZodNumber {
  return new ZodNumber({ type: "number" });
}
export function boolean(): Schema {
  return new types.ZodBoolean({ type: "boolean" });
}
export function bigint(): Schema {
  return new ZodBigInt({ type: "bigint" });
}
export function date(): Schema {
  return new ZodDate({ type: "date" });
}
export function symbol(): Schema {
  return new types.ZodSymbol({ type: "symbol" });
}
export function any(): Schema {
  return new types.ZodAny({ type: "any" });
}
export function unknown(): Schema {
  return new types.ZodUnknown({ type: "unknown" });
}
export function never(): Schema {
  return new types.ZodNever({ type: "never" });
}
export function nan(): Schema {
  return new types.ZodNaN({ type: "nan" });
}
export function file(): Schema {
  return new types.ZodFile({ type: "file" });
}
function nullType(): Schema {
  return new types.ZodNull({ type: "null" });
}
function undefinedType(): Schema {
  return new types.ZodUndefined({ type: "undefined" });
}
function voidType(): Schema {
  return new types.ZodVoid({ type: "void" });
}
function functionType(): Schema {
  return new types.ZodFunction({ type: "function" });
}

function numberFormat(format: string): Schema {
  return new ZodNumber({ type: "number", check: "number_format", format });
}
export function int(): Schema {
  return numberFormat("safeint");
}
export function int32(): Schema {
  return numberFormat("int32");
}
export function uint32(): Schema {
  return numberFormat("uint32");
}
export function float32(): Schema {
  return numberFormat("float32");
}
export function float64(): Schema {
  return numberFormat("float64");
}
export { bigint as int64, bigint as uint64 };

function format(name: string, params?: Dynamic): Schema {
  return new ZodStringFormat({
    ...optionsOf(params),
    type: "string",
    check: "string_format",
    format: name,
  });
}

export function email(params?: Dynamic): Schema {
  return format("email", params);
}
export function uuid(params?: Dynamic): Schema {
  return format("uuid", params);
}
export function uuidv4(): Schema {
  return uuid({ version: "v4" });
}
export function uuidv6(): Schema {
  return uuid({ version: "v6" });
}
export function uuidv7(): Schema {
  return uuid({ version: "v7" });
}
export function nanoid(params?: Dynamic): Schema {
  return format("nanoid", params);
}
export function url(): Schema {
  return format("url");
}
export function httpUrl(): Schema {
  return format("url");
}
export function guid(): Schema {
  return format("guid");
}
export function emoji(): Schema {
  return format("emoji");
}
export function cuid(): Schema {
  return format("cuid");
}
export function cuid2(): Schema {
  return format("cuid2");
}
export function ulid(): Schema {
  return format("ulid");
}
export function xid(): Schema {
  return format("xid");
}
export function ksuid(): Schema {
  return format("ksuid");
}
export function ipv4(): Schema {
  return format("ipv4");
}
export function ipv6(): Schema {
  return format("ipv6");
}
export function cidrv4(): Schema {
  return format("cidrv4");
}
export function cidrv6(): Schema {
  return format("cidrv6");
}
export function base64(): Schema {
  return format("base64");
}
export function base64url(): Schema {
  return format("base64url");
}
export function e164(): Schema {
  return format("e164");
}
export function jwt(): Schema {
  return format("jwt");
}
export function hex(): Schema {
  return format("hex");
}
export function hostname(): Schema {
  return format("hostname");
}
export function mac(): Schema {
  return format("mac");
}
export function hash(algorithm: string, params?: Dynamic): Schema {
  return format(`${algorithm}_${params?.enc ?? "hex"}`);
}
export function stringFormat(name: string, test: Dynamic): Schema {
  return format(name, { pattern: test instanceof RegExp ? test : undefined });
}

export const iso = {
  datetime: (params?: Dynamic): Schema => format("datetime", params),
  date: (): Schema => format("date"),
  time: (params?: Dynamic): Schema => format("time", params),
  duration: (): Schema => format("duration"),
};

export const coerce = {
  string: (): Schema => string()._with({ coerce: true }),
  number: (): Schema => number()._with({ coerce: true }),
  boolean: (): Schema => boolean()._with({ coerce: true }),
  bigint: (): Schema => bigint()._with({ coerce: true }),
  date: (): Schema => date()._with({ coerce: true }),
};

/** The fields are copied on first use, so that each getter among them runs once. */
function objectWith(given: Dynamic, catchall: Dynamic): types.ZodObject {
  const hasGetters =
    !isUnknown(given) &&
    Object.values(Object.getOwnPropertyDescriptors(given)).some((field) =>
      isKnown(field.get, "function"),
    );
  return new types.ZodObject({
    type: "object",
    shape: hasGetters ? types.shapeFrom(given) : given,
    catchall,
  });
}

export function object(shape: Dynamic = {}): types.ZodObject {
  return objectWith(shape, undefined);
}
export function strictObject(shape: Dynamic): types.ZodObject {
  return objectWith(shape, never());
}
export function looseObject(shape: Dynamic): types.ZodObject {
  return objectWith(shape, unknown());
}
export function keyof(schema: Dynamic): Schema {
  return schema.keyof();
}
export function array(element: Dynamic): Schema {
  return new types.ZodArray({ type: "array", element });
}
export function union(options: Dynamic): Schema {
  return new types.ZodUnion({ type: "union", options });
}
export function xor(options: Dynamic): Schema {
  return new types.ZodUnion({ type: "union", options, inclusive: false });
}
export function intersection(left: Dynamic, right: Dynamic): Schema {
  return new types.ZodIntersection({ type: "intersection", left, right });
}
export function map(keyType: Dynamic, valueType: Dynamic): Schema {
  return new types.ZodMap({ type: "map", keyType, valueType });
}
export function set(valueType: Dynamic): Schema {
  return new types.ZodSet({ type: "set", valueType });
}
export function lazy(getter: Dynamic): Schema {
  return new types.ZodLazy({ type: "lazy", getter });
}
export function promise(innerType: Dynamic): Schema {
  return new types.ZodPromise({ type: "promise", innerType });
}
export function optional(innerType: Dynamic): Schema {
  return new types.ZodOptional({ type: "optional", innerType });
}
export function nullable(innerType: Dynamic): Schema {
  return new types.ZodNullable({ type: "nullable", innerType });
}
export function nullish(inner: Dynamic): Schema {
  return optional(nullable(inner));
}
export function nonoptional(inner: Dynamic): Schema {
  return inner.nonoptional();
}
export function readonly(inner: Dynamic): Schema {
  return inner.readonly();
}
export function _default(inner: Dynamic, value: Dynamic): Schema {
  return inner.default(value);
}
export function prefault(inner: Dynamic, value: Dynamic): Schema {
  return inner.prefault(value);
}
export function pipe(first: Dynamic, second: Dynamic): Schema {
  return first.pipe(second);
}
export function transform(change: Dynamic): Schema {
  return new types.ZodTransform({ type: "transform", transform: change });
}
export function preprocess(change: Dynamic, schema: Dynamic): Schema {
  return transform(change).pipe(schema);
}
export function custom(fn?: Dynamic): Schema {
  return new types.ZodCustom({ type: "custom", check: "custom", fn });
}
export function templateLiteral(parts: Dynamic): Schema {
  return new types.ZodTemplateLiteral({ type: "template_literal", parts });
}
function catching(inner: Dynamic, value: Dynamic): Schema {
  return inner.catch(value);
}
function instanceOf(kind: Dynamic): Schema {
  return custom((value: Dynamic) => value instanceof kind);
}

export function literal(value: Dynamic): Schema {
  return new types.ZodLiteral({
    type: "literal",
    values: !isUnknown(value) && Array.isArray(value) ? value : [value],
  });
}

export function discriminatedUnion(discriminator: string, options: Dynamic): Schema {
  return new types.ZodDiscriminatedUnion({ type: "union", options, discriminator });
}

function isSchema(value: Dynamic): boolean {
  return isUnknown(value) || value?._zod !== undefined;
}

export function tuple(items: Dynamic, rest?: Dynamic): Schema {
  return new types.ZodTuple({ type: "tuple", items, rest: isSchema(rest) ? rest : null });
}

export function record(keyType: Dynamic, valueType?: Dynamic): Schema {
  if (!isSchema(valueType) && since(4)) return record(string(), keyType);
  return new types.ZodRecord({ type: "record", keyType, valueType });
}

export function partialRecord(keyType: Dynamic, valueType: Dynamic): Schema {
  return record(since(0, 17) ? keyType : union([keyType, never()]), valueType)._with({
    partial: true,
  });
}

export function looseRecord(keyType: Dynamic, valueType: Dynamic): Schema {
  return record(keyType, valueType)._with({ mode: "loose" });
}

export function codec(input: Dynamic, output: Dynamic, params: Fields): Schema {
  return new types.ZodPipe({
    type: "pipe",
    in: input,
    out: output,
    transform: params.decode,
    reverseTransform: params.encode,
  });
}

export function stringbool(params?: Dynamic): Schema {
  const options = optionsOf(params) ?? {};
  const fold = (text: string): string => (options.case === "sensitive" ? text : text.toLowerCase());
  const decode = (text: string, context: Fields): Dynamic => {
    if (
      asList(options.truthy ?? ["true", "1", "yes", "on", "y", "enabled"])
        .map(fold)
        .includes(fold(text))
    )
      return true;
    if (
      asList(options.falsy ?? ["false", "0", "no", "off", "n", "disabled"])
        .map(fold)
        .includes(fold(text))
    )
      return false;
    return reject(context.issues, context.path);
  };
  return since(1)
    ? codec(string(), boolean(), { decode })
    : string().transform(decode).pipe(boolean());
}

export function json(): Schema {
  const value: Schema = lazy(() =>
    union([string(), number(), boolean(), nullType(), array(value), record(string(), value)]),
  );
  return value;
}

export function parse(schema: Dynamic, value: Dynamic): Dynamic {
  return schema.parse(value);
}
export function safeParse(schema: Dynamic, value: Dynamic): Dynamic {
  return schema.safeParse(value);
}
export function parseAsync(schema: Dynamic, value: Dynamic): Dynamic {
  return schema.parseAsync(value);
}
export function safeParseAsync(schema: Dynamic, value: Dynamic): Dynamic {
  return schema.safeParseAsync(value);
}
export function registry(): Registry {
  return new Registry();
}
export function config(): Fields {
  return {};
}
export function prettifyError(error: Error): string {
  return error.message;
}

export {
  catching as catch,
  functionType as function,
  instanceOf as instanceof,
  nullType as null,
  optional as exactOptional,
  undefinedType as undefined,
  voidType as void,
};
