// How the second generation of the SDK takes schemas: any Standard Schema that can give its JSON Schema.
import { isUnknown } from "passport:host";
import { isRecord, unmodelled, type Dynamic, type Fields } from "../../shared/values.ts";
import { since } from "../../zod/v4/edition.ts";
import { toJSONSchema } from "../../zod/v4/json-schema.ts";

const TARGET = "draft-2020-12";

function standardSchema(vendor: string, convert: (io: string) => Dynamic): Fields {
  const jsonSchema = { input: () => convert("input"), output: () => convert("output") };
  return {
    "~standard": { version: 1, vendor, jsonSchema, validate: (value: Dynamic) => ({ value }) },
  };
}

export function fromJsonSchema(json: Dynamic): Fields {
  return standardSchema("mcp", () => json);
}

/** A shape of zod 4 fields stands for an object of them. */
export function asStandardSchema(given: Dynamic): Dynamic {
  if (isUnknown(given) || given === undefined) return given;
  const standard = given["~standard"];
  if (!isUnknown(standard) && standard !== undefined) return given;
  for (const field of Object.values<Dynamic>(given)) {
    if (!isUnknown(field) && field?._zod === undefined)
      throw new TypeError("a schema must be a Standard Schema or a shape of zod 4 fields");
  }
  return standardSchema("zod", (io) =>
    convertWithOwnZod({ _zod: { def: { type: "object", shape: given } } }, io),
  );
}

function convertWithOwnZod(schema: Dynamic, io: string): Dynamic {
  return since(2)
    ? toJSONSchema(schema, { target: TARGET, io })
    : unmodelled("a zod before 4.2 beside the SDK's own");
}

function convert(schema: Dynamic, io: string): Dynamic {
  const standard = schema["~standard"];
  if (standard.jsonSchema) return standard.jsonSchema[io]({ target: TARGET });
  if (schema._zod === undefined)
    throw new Error(`schemas of ${standard.vendor} cannot give their JSON Schema`);
  return convertWithOwnZod(schema, io);
}

export function inputJson(schema: Dynamic): Dynamic {
  const json = convert(schema, "input");
  if (isUnknown(json)) return json;
  if (json.type !== undefined && json.type !== "object")
    throw new Error("the input of a tool or prompt must be an object");
  return { type: "object", ...json };
}

function describesObject(json: Fields): boolean {
  if (
    json.type === "object" ||
    ["properties", "patternProperties", "additionalProperties", "required"].some(
      (key) => key in json,
    )
  )
    return true;
  const members = json.oneOf ?? json.anyOf ?? json.allOf;
  return (
    members?.length > 0 &&
    members.every((member: Dynamic) => isRecord(member) && describesObject(member))
  );
}

export function outputJson(schema: Dynamic): Dynamic {
  const json = convert(schema, "output");
  if (isUnknown(json) || json.type !== undefined) return json;
  if ("$ref" in json) return unmodelled("an output schema that is a reference");
  return describesObject(json) ? { type: "object", ...json } : json;
}

/** Clients of the 2025 protocols expect an object, so any other output is listed under `result`. */
export function withObjectOutput(tool: Dynamic): Dynamic {
  const output = tool.outputSchema;
  if (isUnknown(output) || output === undefined || output.type === "object") return tool;
  const result = JSON.stringify(output).includes('"$ref"')
    ? unmodelled("references in a wrapped output schema")
    : output;
  return {
    ...tool,
    outputSchema: {
      $schema: output.$schema,
      type: "object",
      properties: { result },
      required: ["result"],
    },
  };
}
