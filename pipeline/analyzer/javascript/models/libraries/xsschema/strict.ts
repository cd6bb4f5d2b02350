import { isUnknown } from "passport:host";
import { isRecord, type Dynamic } from "../shared/values.ts";

/** Closes an object and the objects directly among its properties. */
export function strictJsonSchema(json: Dynamic): Dynamic {
  if (isUnknown(json)) return json;
  const copy = { ...json, additionalProperties: false };
  if (isUnknown(json.properties) || !json.properties) return copy;
  copy.properties = {};
  for (const [name, field] of Object.entries<Dynamic>(json.properties)) {
    copy.properties[name] =
      !isUnknown(field) && isRecord(field) && field.type === "object"
        ? strictJsonSchema(field)
        : field;
  }
  return copy;
}
