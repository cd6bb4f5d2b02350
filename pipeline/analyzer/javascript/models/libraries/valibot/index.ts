// valibot's schemas and actions, which are plain objects. Parsing is not modelled.
import { isUnknown } from "passport:host";
import { unmodelled, type Dynamic, type Fields } from "../shared/values.ts";

const STANDARD = {
  version: 1,
  vendor: "valibot",
  validate: (): Dynamic => unmodelled("parsing with valibot"),
};

function schema(type: string, fields?: Fields): Fields {
  return { kind: "schema", type, ...fields, "~standard": STANDARD };
}

const plain = (type: string) => (): Fields => schema(type);
const holding =
  (type: string, key: string) =>
  (value: Dynamic): Fields =>
    schema(type, { [key]: value });
const wrapper =
  (type: string) =>
  (wrapped: Dynamic, fallback?: Dynamic): Fields =>
    schema(type, { wrapped, default: fallback });
const validation =
  (type: string) =>
  (requirement?: Dynamic): Fields => ({ kind: "validation", type, requirement });
const transformation = (type: string) => (): Fields => ({ kind: "transformation", type });
const note =
  (type: string) =>
  (value: Dynamic): Fields => ({ kind: "metadata", type, [type]: value });

export const string = plain("string");
export const number = plain("number");
export const boolean = plain("boolean");
export const any = plain("any");
export const unknown = plain("unknown");
export const never = plain("never");
export const date = plain("date");
const nullSchema = plain("null");
export const literal = holding("literal", "literal");
export const picklist = holding("picklist", "options");
export const union = holding("union", "options");
export const intersect = holding("intersect", "options");
export const array = holding("array", "item");
export const object = holding("object", "entries");
export const looseObject = holding("loose_object", "entries");
export const strictObject = holding("strict_object", "entries");
export const tuple = holding("tuple", "items");
export const strictTuple = holding("strict_tuple", "items");
export const lazy = holding("lazy", "getter");
export const optional = wrapper("optional");
export const exactOptional = wrapper("exact_optional");
export const undefinedable = wrapper("undefinedable");
export const nullable = wrapper("nullable");
export const nullish = wrapper("nullish");

export const minLength = validation("min_length");
export const maxLength = validation("max_length");
export const length = validation("length");
export const nonEmpty = validation("non_empty");
export const minValue = validation("min_value");
export const maxValue = validation("max_value");
export const gtValue = validation("gt_value");
export const ltValue = validation("lt_value");
export const multipleOf = validation("multiple_of");
export const integer = validation("integer");
export const regex = validation("regex");
export const email = validation("email");
export const url = validation("url");
export const uuid = validation("uuid");
export const isoDate = validation("iso_date");
export const isoDateTime = validation("iso_date_time");
export const isoTimestamp = validation("iso_timestamp");
export const isoTime = validation("iso_time");
export const ipv4 = validation("ipv4");
export const ipv6 = validation("ipv6");
export const check = validation("check");
export const transform = transformation("transform");
export const trim = transformation("trim");
export const toLowerCase = transformation("to_lower_case");
export const toUpperCase = transformation("to_upper_case");
export const description = note("description");
export const title = note("title");
export const examples = note("examples");
export const metadata = note("metadata");

export function variant(key: string, options: Dynamic): Fields {
  return schema("variant", { key, options });
}
export function record(key: Dynamic, value: Dynamic): Fields {
  return schema("record", { key, value });
}
export function objectWithRest(entries: Dynamic, rest: Dynamic): Fields {
  return schema("object_with_rest", { entries, rest });
}
export function pipe(...items: Dynamic[]): Fields {
  return isUnknown(items[0]) ? items[0] : { ...items[0], pipe: items };
}

function enumSchema(members: Fields): Fields {
  return schema("enum", {
    enum: members,
    options: Object.values(members).filter((value) => typeof members[value] !== "number"),
  });
}

function withEntries(base: Fields, entries: [string, Dynamic][]): Fields {
  return { ...base, entries: Object.fromEntries(entries) };
}

export function pick(base: Fields, keys: string[]): Fields {
  return withEntries(
    base,
    keys.map((key) => [key, base.entries[key]]),
  );
}

export function omit(base: Fields, keys: string[]): Fields {
  return withEntries(
    base,
    Object.entries(base.entries).filter(([key]) => !keys.includes(key)),
  );
}

export function partial(base: Fields, keys?: string[]): Fields {
  return withEntries(
    base,
    Object.entries(base.entries).map(([key, field]) => [
      key,
      !keys || keys.includes(key) ? optional(field) : field,
    ]),
  );
}

export { enumSchema as enum, enumSchema as enum_, nullSchema as null, nullSchema as null_ };
