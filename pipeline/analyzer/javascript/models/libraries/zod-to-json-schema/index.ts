import { isUnknown } from "passport:host";
import type { Dynamic, Fields } from "../shared/values.ts";
import { below, type Context, type Place } from "./context.ts";
import { anything, convert, ignoreOverride } from "./convert.ts";

export { ignoreOverride };

export const defaultOptions: Fields = {
  $refStrategy: "root",
  basePath: ["#"],
  definitionPath: "definitions",
  target: "jsonSchema7",
  effectStrategy: "input",
  pipeStrategy: "all",
  dateStrategy: "format:date-time",
  patternStrategy: "escape",
  emailStrategy: "format:email",
  base64Strategy: "contentEncoding:base64",
  allowedAdditionalProperties: true,
  rejectedAdditionalProperties: false,
  openAiAnyTypeName: "OpenAiAnyType",
};

const DIALECTS: Record<string, string> = {
  jsonSchema7: "http://json-schema.org/draft-07/schema#",
  "jsonSchema2019-09": "https://json-schema.org/draft/2019-09/schema#",
  openAi: "https://json-schema.org/draft/2019-09/schema#",
};

export function zodToJsonSchema(schema: Dynamic, given?: Dynamic): Dynamic {
  if (isUnknown(schema)) return schema;
  if (isUnknown(given)) return given;
  const options: Fields =
    typeof given === "string"
      ? { ...defaultOptions, name: given }
      : { ...defaultOptions, ...given };
  const context: Context = { options, seen: new Map(), usesOpenAiAny: false };
  const { name, basePath, definitionPath } = options;
  const root: Place = { step: basePath.join("/") };
  let definitions = options.definitions && convertDefinitions(options.definitions, root, context);

  const place = name === undefined ? root : below(root, definitionPath, name);
  let json = convert(schema, place, context);
  if (isUnknown(json)) return json;
  json ??= anything(place, context);

  const relative = options.$refStrategy === "relative";
  const pointerTo = (key: string): string =>
    [...(relative ? [] : basePath), definitionPath, key].join("/");
  if (context.usesOpenAiAny) {
    const type = ["string", "number", "integer", "boolean", "array", "null"];
    const items = { $ref: relative ? "1" : pointerTo(options.openAiAnyTypeName) };
    definitions = { [options.openAiAnyTypeName]: { type, items }, ...definitions };
  }
  if (name !== undefined && options.nameStrategy !== "title") {
    json = { $ref: pointerTo(name), [definitionPath]: { ...definitions, [name]: json } };
  } else {
    if (name !== undefined) json.title = name;
    if (definitions) json[definitionPath] = definitions;
  }
  if (options.target in DIALECTS) json.$schema = DIALECTS[options.target];
  return json;
}

function convertDefinitions(schemas: Fields, root: Place, context: Context): Fields {
  const places = Object.keys(schemas).map((name) =>
    below(root, context.options.definitionPath, name),
  );
  for (const place of places) context.seen.set(schemas[place.step]._def, place);
  return Object.fromEntries(
    places.map((place) => [
      place.step,
      convert(schemas[place.step], place, context, true) ?? anything(place, context),
    ]),
  );
}

export function jsonDescription(json: Dynamic, def: Fields): Dynamic {
  if (!def.description) return json;
  try {
    return { ...json, ...JSON.parse(def.description) };
  } catch {
    return json;
  }
}

export default zodToJsonSchema;
