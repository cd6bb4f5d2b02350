import { FastMCP } from "fastmcp";
import { z } from "zod";

const server = new FastMCP({ name: "fastmcp-3-zod-4", version: "1.0.0" });
const parameters = z.object({
  operation: z.string().refine((name) => name !== ""),
  page: z.object({ size: z.number().int().default(5) }).optional(),
  sort: z.enum(["up", "down"]).describe("Order"),
});

server.addTool({ name: "full", description: "d", parameters, execute: async () => "" });
await server.start();
