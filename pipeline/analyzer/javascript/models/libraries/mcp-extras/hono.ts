export { StreamableHTTPServerTransport as StreamableHTTPTransport } from "../mcp-sdk/transports.ts";
