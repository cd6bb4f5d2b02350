import { ValibotJsonSchemaAdapter } from "@tmcp/adapter-valibot";
import { StdioTransport } from "@tmcp/transport-stdio";
import { McpServer } from "tmcp";
import { defineTool } from "tmcp/tool";
import * as v from "valibot";

const server = new McpServer(
  { name: "kettle", version: "1.0.0" },
  {
    adapter: new ValibotJsonSchemaAdapter(),
    capabilities: { tools: {}, prompts: {}, resources: {} },
    instructions: "Boil first.",
  },
).withContext();
const nothing = () => ({ content: [] });
const schema = v.object({
  litres: v.pipe(v.number(), v.description("How much")),
  kind: v.optional(v.picklist(["tap", "still"])),
});

server.tool({ name: "boil", description: "Boil water.", schema, outputSchema: schema }, nothing);
server.tool({ name: "hidden", description: "Not listed.", enabled: () => false }, nothing);
server.tools([
  defineTool(
    { name: "pour", title: "Pour", description: "Pour it.", annotations: { readOnlyHint: true } },
    nothing,
  ),
]);
server.prompt({ name: "brew", description: "Brew tea.", schema }, nothing);
server.resource({ name: "level", description: "How full.", uri: "kettle://level" }, nothing);
server.template({ name: "cup", description: "A cup.", uri: "kettle://cups/{id}" }, nothing);
new StdioTransport(server).listen();
