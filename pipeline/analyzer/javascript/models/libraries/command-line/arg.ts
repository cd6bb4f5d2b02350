import type { Dynamic, Fields } from "../shared/values.ts";
import { readFlags, userArguments } from "./flags.ts";

export default function arg(spec: Fields, options: Fields = {}): Fields {
  const bare = (key: string): string => key.replace(/^--?/, "");
  const keys = Object.keys(spec).filter((key) => typeof spec[key] !== "string");
  const flags = keys.map((key) => ({
    names: [key, ...Object.keys(spec).filter((alias) => spec[alias] === key)].map(bare),
    type: spec[key] === Boolean ? "boolean" : "string",
    isList: Array.isArray(spec[key]),
  }));
  const { values, operands } = readFlags(options.argv ?? userArguments(), flags);
  const result: Fields = { _: operands };
  for (const key of keys) {
    if (!(bare(key) in values)) continue;
    const given = values[bare(key)];
    result[key] = Array.isArray(spec[key])
      ? given.map((value: Dynamic) => spec[key][0](value))
      : spec[key](given);
  }
  return result;
}
