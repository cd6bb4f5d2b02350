// The user's own `.env` is configuration, and so absent by default. One shipped in the package is read.
import { existsSync, readFileSync } from "node:fs";
import { isUnknown } from "passport:host";
import { asList, type Dynamic, type Fields } from "../shared/values.ts";

export function parse(source: Dynamic): Fields {
  if (isUnknown(source)) return source;
  const values: Fields = {};
  for (const line of String(source).split(/\r?\n/)) {
    const match = /^\s*(?:export\s+)?([\w.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^#]*))/.exec(line);
    if (match) values[match[1]] = match[2]?.replaceAll("\\n", "\n") ?? match[3] ?? match[4].trim();
  }
  return values;
}

export function populate(target: Fields, values: Fields, options?: Fields): void {
  for (const name of Object.keys(values))
    if (options?.override || target[name] === undefined) target[name] = values[name];
}

export function config(options?: Dynamic): Fields {
  const paths = isUnknown(options?.path) ? [] : asList(options?.path);
  const shipped = paths.filter(
    (path) => !isUnknown(path) && !isUnknown(existsSync(path)) && existsSync(path),
  );
  if (shipped.length === 0)
    return {
      parsed: {},
      error: Object.assign(new Error("ENOENT: no such file or directory"), { code: "ENOENT" }),
    };
  const parsed: Fields = {};
  for (const path of shipped) populate(parsed, parse(readFileSync(path, "utf8")), options);
  populate(options.processEnv ?? process.env, parsed, options);
  return { parsed };
}

export { config as configDotenv };
export default { config, configDotenv: config, parse, populate };
