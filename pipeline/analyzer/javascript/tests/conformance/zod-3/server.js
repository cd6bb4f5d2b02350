import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { z as z4 } from "zod/v4";
import { ignoreOverride, zodToJsonSchema } from "zod-to-json-schema";
import { samples } from "./samples.js";

const objectOf = (group) => z.object(Object.fromEntries(Object.entries(group).map(([name, make]) => [name, make()])));
const tools = Object.entries(samples).map(([name, group]) => ({ name, inputSchema: zodToJsonSchema(objectOf(group)) }));

const shared = z.object({ n: z.number().positive("more") });
const chain = z.object({ next: z.lazy(() => chain).optional() });
const small = z.object({ a: shared, b: shared.nullable(), c: z.any().optional(), d: z.date(), chain, e: z.string().pipe(z.string().email()) });
const options = {
  named: "Small",
  titled: { name: "Small", nameStrategy: "title", markdownDescription: true },
  inlined: { $refStrategy: "none", pipeStrategy: "output", dateStrategy: "integer" },
  relative: { $refStrategy: "relative", removeAdditionalStrategy: "strict", errorMessages: true },
  defined: { definitions: { shared }, definitionPath: "$defs", target: "jsonSchema2019-09" },
  openApi: { target: "openApi3" },
  openAi: { target: "openAi" },
  overridden: { override: (def) => (def.typeName === "ZodDate" ? { type: "number" } : ignoreOverride) },
};
for (const [name, given] of Object.entries(options)) tools.push({ name, inputSchema: zodToJsonSchema(small, given) });

const newer = z4.object({ text: z4.string().describe("lost").min(1), count: z4.number().min(1).int(), pair: z4.tuple([z4.string()]) });
tools.push({ name: "zod4_to_the_old_converter", inputSchema: zodToJsonSchema(newer) });
tools.push({ name: "zod4_subpath", inputSchema: z4.toJSONSchema(newer) });

const settings = z.object({
  PAGE: z.coerce.number().int().default(20),
  MODE: z.enum(["safe", "full"]).catch("safe"),
  TAGS: z.string().default("a, b").transform((text) => text.split(",").map((tag) => tag.trim())),
}).parse(process.env);
const kinds = Object.entries(small.shape).map(([name, field]) => `${name}:${field._def.typeName}:${field instanceof z.ZodOptional}`);
tools.push({ name: "inspected", description: `${JSON.stringify(settings)} ${kinds} ${z.number().safeParse("1").success}`, inputSchema: { type: "object" } });

const server = new Server({ name: "zod-3", version: "1.0.0" }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, async () => ({ tools }));
await server.connect(new StdioServerTransport());
