// The values, errors and guards that both generations of the SDK export.
import type { Dynamic } from "../shared/values.ts";

export const JSONRPC_VERSION = "2.0";
export const LATEST_PROTOCOL_VERSION = "2025-11-25";
export const DEFAULT_NEGOTIATED_PROTOCOL_VERSION = "2025-03-26";
export const SUPPORTED_PROTOCOL_VERSIONS = [
  LATEST_PROTOCOL_VERSION,
  "2025-06-18",
  "2025-03-26",
  "2024-11-05",
  "2024-10-07",
];
export const DEFAULT_REQUEST_TIMEOUT_MSEC = 60000;

export const ErrorCode = {
  ConnectionClosed: -32000,
  RequestTimeout: -32001,
  ParseError: -32700,
  InvalidRequest: -32600,
  MethodNotFound: -32601,
  InvalidParams: -32602,
  InternalError: -32603,
};

export class McpError extends Error {
  declare code: number;
  declare data: Dynamic;

  constructor(code: number, message: string, data?: Dynamic) {
    super(`MCP error ${code}: ${message}`);
    this.name = "McpError";
    this.code = code;
    this.data = data;
  }
}

export function isInitializeRequest(message: Dynamic): boolean {
  return message?.method === "initialize";
}
