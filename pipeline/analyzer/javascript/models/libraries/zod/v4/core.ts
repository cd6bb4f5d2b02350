// `zod/v4/core`, which libraries use to handle either flavour.
export { NEVER, ZodError as $ZodError } from "../issues.ts";
export { toJSONSchema } from "./json-schema.ts";
export { globalRegistry } from "./registry.ts";
export {
  ZodObject as $ZodObject,
  ZodOptional as $ZodOptional,
  ZodType as $ZodType,
} from "./types.ts";
