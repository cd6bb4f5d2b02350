// How each release of xmcp lists a tool. Each has a copy of the SDK of its day built in.
import { isUnknown } from "passport:host";
import { unmodelled, type Dynamic, type Fields } from "../shared/values.ts";
import { chosenRelease, release } from "../shared/versions.ts";
import { zodToJsonSchema } from "../zod-to-json-schema/index.ts";
import { ZodObject } from "../zod/v3/types.ts";
import { toJSONSchema } from "../zod/v4/json-schema.ts";

const chosen = chosenRelease("xmcp");
const isBetween = (first: number, last: number): boolean => first <= chosen && chosen <= last;
const hasEarlySdk = isBetween(release(0, 3, 5), release(0, 5, 1));
const hasLateSdk = isBetween(release(0, 5, 7), release(0, 6, 13));
const convertsEachField = chosen >= release(1, 1);

export function extrasOf(): Fields {
  if (hasLateSdk) return { execution: { taskSupport: "forbidden" } };
  if (hasEarlySdk || convertsEachField) return {};
  const unchecked = unmodelled("this release of xmcp");
  return { title: unchecked, annotations: unchecked, execution: unchecked, _meta: unchecked };
}

export function inputSchemaOf(shape: Dynamic): Dynamic {
  if (isUnknown(shape)) return shape;
  if (convertsEachField) return fieldByField(shape);
  const isZod3 = (field: Dynamic): boolean => !isUnknown(field) && field._zod === undefined;
  const hasZod3 = Object.values(shape).some(isZod3);
  const hasZod4 = !hasZod3 && Object.keys(shape).length > 0;
  if ((hasEarlySdk && !hasZod4) || (hasZod3 && chosen === release(0, 5, 7)))
    return zodToJsonSchema(ZodObject.create(shape), { strictUnions: true });
  if (!hasLateSdk || hasZod3) return unmodelled("this zod with this release of xmcp");
  const object = { _zod: { def: { type: "object", shape } } };
  return toJSONSchema(object, { target: "draft-7", io: "input" });
}

function fieldByField(shape: Fields): Fields {
  const properties: Fields = {};
  const required: string[] = [];
  for (const [name, field] of Object.entries<Dynamic>(shape)) {
    properties[name] = isUnknown(field) ? field : schemaOfField(field);
    if (!field.safeParse(undefined).success) required.push(name);
  }
  return { type: "object", properties, ...(required.length > 0 && { required }) };
}

function schemaOfField(field: Dynamic): Dynamic {
  const own = field["~standard"].jsonSchema;
  if (own) return own.input({ target: "draft-2020-12" });
  const isZod3 = field._zod === undefined;
  const schema = isZod3 ? zodToJsonSchema(field, { $refStrategy: "none" }) : toJSONSchema(field);
  delete schema.$schema;
  return schema;
}
