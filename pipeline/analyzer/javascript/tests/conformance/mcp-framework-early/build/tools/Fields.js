import { MCPTool } from "mcp-framework";
import { z } from "zod";

export default class Fields extends MCPTool {
  name = "fields";
  description = "The older form";
  schema = {
    text: { type: z.string().min(1), description: "Text" },
    size: { type: z.number().optional(), description: "Size" },
    tags: { type: z.array(z.string()).default([]), description: "Tags" },
  };
}
