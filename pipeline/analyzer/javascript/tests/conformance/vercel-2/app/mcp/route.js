import { createMcpHandler, withMcpAuth } from "mcp-handler";
import { z } from "zod";

const handler = createMcpHandler(
  async (server) => {
    const inputSchema = z.object({ litres: z.number().min(0).describe("How much."), lid: z.boolean().optional() });
    server.registerTool("boil", { title: "Boil", description: "Boil water.", inputSchema }, () => ({ content: [] }));
    server.registerPrompt("brew", { description: "How to brew." }, () => ({ messages: [] }));
    server.registerResource("level", "kettle://level", { mimeType: "text/plain" }, () => ({ contents: [] }));
  },
  { instructions: "Mind the steam." },
);

export const POST = withMcpAuth(handler, () => undefined, { required: false });
