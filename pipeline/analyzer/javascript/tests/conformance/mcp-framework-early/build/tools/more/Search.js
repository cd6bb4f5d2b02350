import { MCPTool } from "mcp-framework";
import { z } from "zod";

export class Search extends MCPTool {
  name = "search";
  title = "Find things";
  description = "A zod object";
  annotations = { readOnlyHint: true };
  outputSchemaShape = z.object({ hits: z.array(z.string()) });
  schema = z.object({
    query: z.string().min(1).regex(/\w/).url().describe("What"),
    size: z.number().int().positive().lt(50).default(5).describe("How many"),
    order: z.enum(["new", "old"]).describe("Order").nullable(),
    filter: z.object({ on: z.literal(true).describe("On"), any: z.union([z.string(), z.number()]).optional().describe("Any") }).describe("Filter"),
  });
}
