// xmcp: `xmcp build` makes a tool, prompt or resource of each file in three folders.
import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { isUnknown, noteTransport } from "passport:host";
import { Server } from "../mcp-sdk/server.ts";
import { StdioServerTransport, StreamableHTTPServerTransport } from "../mcp-sdk/transports.ts";
import { isGiven, unmodelled, type Dynamic, type Fields } from "../shared/values.ts";
import { extrasOf, inputSchemaOf } from "./schemas.ts";

const NO_DESCRIPTION = "No description provided";

interface Part {
  path: string;
  exports: Fields;
  /** Its `metadata`, over the defaults. */
  settings: Fields;
}

function filesUnder(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry: Dynamic) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return filesUnder(path);
    return /\.tsx?$/.test(path) ? [path] : [];
  });
}

async function load(root: string, config: Fields, kind: string): Promise<Part[]> {
  const setting = config.paths?.[kind] ?? true;
  if (setting === false) return [];
  const folder = join(root, setting === true ? `src/${kind}` : setting);
  const parts: Part[] = [];
  for (const path of existsSync(folder) ? filesUnder(folder) : []) {
    const exports = await import(pathToFileURL(path).href);
    const name = basename(path).replace(/\.\w+$/, "");
    const settings = { name, description: NO_DESCRIPTION, ...exports.metadata };
    parts.push({ path: path.slice(folder.length), exports, settings });
  }
  return parts;
}

function toolOf({ path, exports, settings }: Part): Dynamic {
  if (exports.default === undefined) return unmodelled("a tool's file without a default export");
  const annotations = { ...settings.annotations };
  annotations.title ??= settings.name;
  const isWidget = path.endsWith("x") || isGiven(settings._meta);
  return {
    name: settings.name,
    title: annotations.title,
    description: settings.description,
    inputSchema: inputSchemaOf(exports.schema ?? {}),
    outputSchema: exports.outputSchema && unmodelled("an output schema in xmcp"),
    annotations,
    _meta: isWidget ? unmodelled("the metadata of a widget") : {},
    ...extrasOf(),
  };
}

function promptOf({ path, exports, settings }: Part): Fields {
  const fields = Object.entries<Dynamic>(exports.schema ?? {});
  return {
    name: settings.name,
    title: settings.title ?? basename(path).replace(/\.\w+$/, ""),
    description: settings.description,
    arguments: fields.map(([name, field]) => ({
      name,
      description: field.description,
      required: !field.isOptional(),
    })),
  };
}

/** `(kettle)/[id]/index.ts` stands for `kettle://{id}`. Any other path is passed over. */
function resourcesOf({ path, settings }: Part): Fields[] {
  const found = /\/\(([^/]+)\)\/(.*?)\/?(?:\bindex)?\.tsx?$/.exec(path);
  if (found === null || path.endsWith("].ts")) return [];
  const address = `${found[1]}://${found[2].replaceAll("[", "{").replaceAll("]", "}")}`;
  const isPage = settings.mimeType?.includes("html") && !address.endsWith(".html");
  const key = address.includes("{") ? "uriTemplate" : "uri";
  return [{ [key]: isPage ? `${address}.html` : address, ...settings }];
}

export async function build(config: Fields, root: string): Promise<void> {
  const tools = (await load(root, config, "tools")).map(toolOf);
  const prompts = (await load(root, config, "prompts")).map(promptOf);
  const addressed = (await load(root, config, "resources")).flatMap(resourcesOf);
  const resources = addressed.filter((resource) => resource.uri !== undefined);
  const resourceTemplates = addressed.filter((resource) => resource.uri === undefined);
  if (tools.some((tool) => isUnknown(tool._meta)))
    resources.push(unmodelled("the resource of a widget"));

  const instructions = config.template?.instructions && unmodelled("instructions in xmcp");
  const capabilities = { tools: {}, prompts: {}, resources: {} };
  const server = new Server(unmodelled("the name of an xmcp server"), {
    capabilities,
    instructions,
  });
  server.setRequestHandler("tools/list", () => ({ tools }));
  server.setRequestHandler("prompts/list", () => ({ prompts }));
  server.setRequestHandler("resources/list", () => ({ resources }));
  server.setRequestHandler("resources/templates/list", () => ({ resourceTemplates }));
  const hasStdio = isGiven(config.stdio);
  await server.connect(hasStdio ? new StdioServerTransport() : new StreamableHTTPServerTransport());
  if (isGiven(config.http)) noteTransport("streamable-http");
}
