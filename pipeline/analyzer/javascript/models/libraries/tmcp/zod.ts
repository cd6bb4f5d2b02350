import type { Dynamic } from "../shared/values.ts";
import { toJSONSchema } from "../zod/v4/json-schema.ts";

export class ZodJsonSchemaAdapter {
  toJsonSchema(schema: Dynamic): Dynamic {
    return toJSONSchema(schema, { target: "draft-7" });
  }
}
