// `z.fromJSONSchema`, with which servers hand a ready JSON Schema to an SDK that wants zod.
// The common keywords are modelled. A schema that uses another is unknown from there down.
import { isUnknown } from "passport:host";
import { unmodelled, type Dynamic, type Fields } from "../../shared/values.ts";
import * as z from "./api.ts";
import { since } from "./edition.ts";
import { globalRegistry } from "./registry.ts";

/** Keywords that become part of the zod type. Any other that is not listed below is kept as metadata. */
const CONSUMED =
  "$schema $defs definitions type enum const anyOf oneOf allOf properties required additionalProperties items minItems maxItems minLength maxLength pattern format minimum maximum exclusiveMinimum exclusiveMaximum multipleOf description default nullable readOnly".split(
    " ",
  );
const UNMODELLED =
  "$ref not if then else patternProperties propertyNames minProperties maxProperties prefixItems additionalItems uniqueItems contains minContains maxContains unevaluatedItems unevaluatedProperties dependentSchemas dependentRequired".split(
    " ",
  );
const UNMODELLED_FORMATS = "time mac cidr cidr-v6 credit_card iban".split(" ");
const PLAIN_FORMATS =
  "email uuid date duration hostname ipv4 ipv6 base64 base64url e164 jwt emoji nanoid cuid cuid2 ulid xid ksuid".split(
    " ",
  );

function text(json: Fields): Dynamic {
  if (UNMODELLED_FORMATS.includes(json.format))
    return unmodelled(`the ${json.format} format in z.fromJSONSchema`);
  let schema = z.string();
  if (PLAIN_FORMATS.includes(json.format)) schema = schema._format(json.format);
  else if (json.format === "uri" || json.format === "uri-reference") schema = schema.url();
  else if (json.format === "guid") schema = schema.uuid();
  else if (json.format === "date-time") schema = schema.datetime({ offset: true });
  if ("minLength" in json) schema = schema.min(json.minLength);
  if ("maxLength" in json) schema = schema.max(json.maxLength);
  return json.pattern ? schema.regex(new RegExp(json.pattern)) : schema;
}

function number(json: Fields): Dynamic {
  let schema = json.type === "integer" ? z.number().int() : z.number();
  if ("minimum" in json)
    schema = json.exclusiveMinimum === true ? schema.gt(json.minimum) : schema.min(json.minimum);
  if ("maximum" in json)
    schema = json.exclusiveMaximum === true ? schema.lt(json.maximum) : schema.max(json.maximum);
  if (typeof json.exclusiveMinimum === "number") schema = schema.gt(json.exclusiveMinimum);
  if (typeof json.exclusiveMaximum === "number") schema = schema.lt(json.exclusiveMaximum);
  return "multipleOf" in json ? schema.multipleOf(json.multipleOf) : schema;
}

function object(json: Fields): Dynamic {
  const fields = Object.entries(json.properties ?? {}).map(([name, field]) => [
    name,
    json.required?.includes(name) ? convert(field) : convert(field).optional(),
  ]);
  const others = json.additionalProperties;
  const schema = z.object(Object.fromEntries(fields));
  return others === undefined || others === true
    ? schema.loose()
    : schema.catchall(convert(others));
}

function array(json: Fields): Dynamic {
  if (json.items === undefined) return z.array(z.any());
  if (Array.isArray(json.items)) return unmodelled("a tuple in z.fromJSONSchema");
  let schema: Dynamic = z.array(convert(json.items));
  if ("minItems" in json) schema = schema.min(json.minItems);
  return "maxItems" in json ? schema.max(json.maxItems) : schema;
}

function oneOrUnion(schemas: Dynamic[]): Dynamic {
  return schemas.length > 1 ? z.union(schemas) : (schemas[0] ?? z.never());
}

const TYPES: Record<string, (json: Fields) => Dynamic> = {
  string: text,
  number,
  integer: number,
  object,
  array,
  boolean: () => z.boolean(),
  null: () => z.null(),
};

/** The schema that `type`, `enum` or `const` asks for, if one of them is there. */
function typed(json: Fields): Dynamic {
  if (json.enum !== undefined) {
    const isNames =
      json.enum.length > 1 && json.enum.every((value: Dynamic) => typeof value === "string");
    return isNames
      ? z.enum(json.enum)
      : oneOrUnion(json.enum.map((value: Dynamic) => z.literal(value)));
  }
  if (json.const !== undefined) return z.literal(json.const);
  if (Array.isArray(json.type))
    return oneOrUnion(json.type.map((type: string) => typed({ ...json, type })));
  return json.type ? TYPES[json.type](json) : undefined;
}

function convert(json: Dynamic): Dynamic {
  if (isUnknown(json)) return json;
  if (typeof json === "boolean") return json ? z.any() : z.never();
  const keywords = Object.keys(json);
  const rare = keywords.find((keyword) => UNMODELLED.includes(keyword));
  if (rare !== undefined) return unmodelled(`${rare} in z.fromJSONSchema`);

  const own = typed(json);
  let schema = own ?? z.any();
  const narrowed = (other: Dynamic): Dynamic => (own ? z.intersection(schema, other) : other);
  if (json.anyOf) schema = narrowed(z.union(json.anyOf.map(convert)));
  if (json.oneOf) schema = narrowed(z.xor(json.oneOf.map(convert)));
  if (json.allOf?.length)
    schema = [...(own ? [schema] : []), ...json.allOf.map(convert)].reduce((all, next) =>
      z.intersection(all, next),
    );
  if (isUnknown(schema)) return schema;
  if (json.readOnly === true) schema = schema.readonly();
  if (json.default !== undefined) schema = schema.default(json.default);
  const extra = keywords.filter((keyword) => !CONSUMED.includes(keyword));
  if (extra.length > 0)
    globalRegistry.add(
      schema,
      Object.fromEntries(extra.map((keyword) => [keyword, json[keyword]])),
    );
  return isUnknown(json.description) || json.description
    ? schema.describe(json.description)
    : schema;
}

export function fromJSONSchema(json: Dynamic, options?: Dynamic): Dynamic {
  return since(6) && options === undefined
    ? convert(json)
    : unmodelled("z.fromJSONSchema before zod 4.6 or with options");
}
