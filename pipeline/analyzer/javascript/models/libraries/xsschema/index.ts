// xsschema gives the JSON Schema of any Standard Schema. Packages that bundle FastMCP import it.
import { isUnknown } from "passport:host";
import { unmodelled, type Dynamic } from "../shared/values.ts";
import { chosenRelease, release } from "../shared/versions.ts";
import { toJsonSchema as valibotToJsonSchema } from "../valibot/json-schema.ts";
import { zodToJsonSchema } from "../zod-to-json-schema/index.ts";
import { toJSONSchema } from "../zod/v4/json-schema.ts";

export { strictJsonSchema } from "./strict.ts";

const chosen = chosenRelease("xsschema");

export async function toJsonSchema(schema: Dynamic): Promise<Dynamic> {
  if (isUnknown(schema)) return schema;
  const standard = schema["~standard"];
  if (standard.jsonSchema && chosen >= release(0, 4, 3))
    return standard.jsonSchema.input({ target: "draft-07" });
  if (standard.vendor === "valibot") return valibotToJsonSchema(schema);
  if (standard.vendor === "zod" && schema._zod === undefined) return zodToJsonSchema(schema);
  if (standard.vendor === "zod" && chosen >= release(0, 4, 3))
    return toJSONSchema(schema, { target: "draft-7" });
  if (standard.vendor === "zod" && chosen >= release(0, 3) && chosen < release(0, 4))
    return toJSONSchema(schema);
  return unmodelled(`converting a ${standard.vendor} schema with this release of xsschema`);
}
