import { isUnknown } from "passport:host";
import { isRecord, type Dynamic } from "../shared/values.ts";
import { toJsonSchema } from "../valibot/json-schema.ts";

/** Below the root, the adapter takes a list of values without a type for texts. */
function typeEnums(schema: Dynamic): void {
  for (const part of Object.values<Dynamic>(schema)) {
    if (isUnknown(part) || !isRecord(part)) continue;
    if ("enum" in part && !("type" in part)) part.type = "string";
    typeEnums(part);
  }
}

export class ValibotJsonSchemaAdapter {
  toJsonSchema(schema: Dynamic): Dynamic {
    const json = toJsonSchema(schema);
    if (!isUnknown(json)) typeEnums(json);
    return json;
  }
}
