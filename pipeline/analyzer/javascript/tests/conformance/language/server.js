#!/usr/bin/env node
// A hand-written server whose tools hold what small programs compute.
import { programs } from "./programs.js";

const tools = [];
for (const [name, run] of Object.entries(programs)) {
  tools.push({ name, inputSchema: { type: "object", examples: await run() } });
}

function answer({ method, params }) {
  if (method === "initialize") return { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "language", version: "1" } };
  if (method !== "tools/list") return undefined;
  const start = Number(params?.cursor ?? 0);
  return { tools: tools.slice(start, start + 5), nextCursor: start + 5 < tools.length ? String(start + 5) : undefined };
}

let pending = Buffer.alloc(0);
process.stdin.on("data", (chunk) => {
  pending = Buffer.concat([pending, chunk]);
  for (let end; (end = pending.indexOf(10)) >= 0; pending = pending.subarray(end + 1)) {
    const request = JSON.parse(pending.toString("utf8", 0, end));
    if (!("id" in request)) continue;
    const result = answer(request);
    const reply = result ? { result } : { error: { code: -32601, message: "no such method" } };
    process.stdout.write(JSON.stringify({ jsonrpc: "2.0", id: request.id, ...reply }) + "\n");
  }
});
