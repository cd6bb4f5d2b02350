import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import * as z from "zod";
import * as mini from "zod/mini";
import { samples } from "./samples.js";

const server = new McpServer({ name: "zod-4", version: "1.0.0" });
const handler = async () => ({ content: [] });

for (const [name, group] of Object.entries(samples)) {
  const shape = Object.fromEntries(Object.entries(group).map(([field, make]) => [field, make()]));
  const outputSchema = name === "effects" || name === "strings" ? undefined : shape;
  server.registerTool(name, { inputSchema: shape, outputSchema }, handler);
}

const small = mini.object({ text: mini.optional(mini.string().check(mini.minLength(1), mini.describe("Some text"))) });
server.registerTool("mini", { inputSchema: mini.extend(small, { n: mini._default(mini.int(), 1) }) }, handler);

const shared = z.object({ n: z.number().positive() });
const node = z.object({ a: shared, b: shared.nullable(), c: z.literal(1), d: z.date(), get next() { return node.optional(); } });
const options = {
  modern: {},
  reused: { reused: "ref", io: "input" },
  draft4: { target: "draft-4" },
  openApi: { target: "openapi-3.0" },
  overridden: { override: ({ zodSchema, jsonSchema }) => { if (zodSchema._zod.def.type === "date") jsonSchema.type = "string"; } },
};
for (const [name, given] of Object.entries(options)) {
  server.registerTool(name, { _meta: { schema: z.toJSONSchema(node, { unrepresentable: "any", ...given }) } }, handler);
}

const settings = z.object({
  PAGE: z.coerce.number().int().default(20),
  DEBUG: z.stringbool().prefault("off"),
  TAGS: z.string().default("a, b").transform((text) => text.split(",").map((tag) => tag.trim())),
}).parse(process.env);
const kinds = Object.entries(node.shape).map(([name, field]) => `${name}:${field.def.type}:${field instanceof z.ZodOptional}`);
server.registerTool("inspected", { description: `${JSON.stringify(settings)} ${kinds} ${z.email().safeParse("x").success}` }, handler);

await server.connect(new StdioServerTransport());
