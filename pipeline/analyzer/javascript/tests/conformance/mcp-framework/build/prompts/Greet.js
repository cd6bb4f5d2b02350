import { MCPPrompt } from "mcp-framework";
import { z } from "zod";

export default class Greet extends MCPPrompt {
  name = "greet";
  description = "Greets";
  schema = { who: { type: z.string(), description: "Whom", required: true }, how: { type: z.string(), description: "How" } };
}
