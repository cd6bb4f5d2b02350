import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { Type as Legacy } from "@sinclair/typebox";
import { toJsonSchema } from "@valibot/to-json-schema";
import Type from "typebox";
import * as v from "valibot";
import { strictJsonSchema, toJsonSchema as anyToJsonSchema } from "xsschema";
import { z } from "zod";

const point = v.strictObject({ x: v.number(), y: v.nullish(v.number(), 0) });
const valibot = v.object({
  text: v.pipe(v.pipe(v.string(), v.nonEmpty(), v.maxLength(9)), v.regex(/^a/), v.email(), v.description("Text"), v.title("T")),
  size: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1), v.ltValue(9), v.multipleOf(2)), () => 2),
  tags: v.pipe(v.array(v.picklist(["a", "b"])), v.length(2), v.metadata({ examples: [["a", "b"]] })),
  level: v.enum({ Low: 0, 0: "Low" }),
  either: v.union([v.literal("a"), v.null(), v.any()]),
  tagged: v.variant("kind", [v.looseObject({ kind: v.literal(1) })]),
  both: v.intersect([v.pick(point, ["x"]), v.partial(v.omit(point, ["y"]))]),
  pair: v.strictTuple([v.boolean(), v.nullable(v.string())]),
  labels: v.record(v.string(), v.objectWithRest({}, v.unknown())),
});
const lenient = v.object({ n: v.pipe(v.string(), v.trim(), v.transform(Number), v.minValue(1)), pair: v.tuple([v.date()]) });

function typeBox(T) {
  const base = T.Object({ a: T.Optional(T.String({ description: "A" })), b: T.Readonly(T.Integer({ minimum: 1 })) }, { description: "Base" });
  return T.Object({
    base,
    level: T.Enum({ A: "a", B: 2 }),
    one: T.Union([T.Literal("a")], { description: "One" }),
    list: T.Array(T.Union([T.Number(), T.Null()]), { maxItems: 3 }),
    labels: T.Record(T.String(), T.Any()),
    pair: T.Tuple([T.Boolean(), T.Unsafe({ type: "string", enum: ["x"] })]),
    both: T.Intersect([T.Pick(base, ["a"]), T.Omit(base, ["a"])]),
    partial: T.Partial(base),
    required: T.Required(base),
  }, { additionalProperties: false });
}

const tools = [
  { name: "valibot", inputSchema: toJsonSchema(valibot) },
  { name: "valibot_lenient", inputSchema: toJsonSchema(lenient, { errorMode: "ignore", typeMode: "input", target: "draft-2020-12" }) },
  { name: "xsschema_zod", inputSchema: await anyToJsonSchema(z.object({ n: z.number().default(1) })) },
  { name: "xsschema_valibot", inputSchema: strictJsonSchema(await anyToJsonSchema(v.object({ inner: v.object({}) }))) },
  { name: "typebox_0", inputSchema: typeBox(Legacy) },
  { name: "typebox_1", inputSchema: typeBox(Type) },
];
const server = new Server({ name: "other-schemas", version: "1.0.0" }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
await server.connect(new StdioServerTransport());
