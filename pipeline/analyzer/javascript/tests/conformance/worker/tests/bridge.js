// Passes each line of standard input to the handler as a request, and prints what it answers.
import { createInterface } from "node:readline";
import { unstable_startWorker } from "wrangler";

Object.assign(process.env, { CLOUDFLARE_CF_FETCH_ENABLED: "false", WRANGLER_SEND_METRICS: "false" });
const worker = await unstable_startWorker({ config: new URL("../wrangler.toml", import.meta.url).pathname, dev: { logLevel: "none", inspector: false } });
const post = (options) => worker.fetch("http://localhost/mcp", options);

const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
for await (const body of createInterface({ input: process.stdin })) {
  const response = await post({ method: "POST", headers, body });
  const session = response.headers.get("mcp-session-id");
  if (session) headers["mcp-session-id"] = session;
  for (const [answer] of (await response.text()).matchAll(/\{.*\}/g)) console.log(answer);
}
process.exit(0);
