import { isUnknown, parseYaml } from "passport:host";
import { unmodelled, type Dynamic } from "../shared/values.ts";

export function parse(source: string, options?: Dynamic): Dynamic {
  if (isUnknown(source)) return source;
  if (typeof options === "function" || options?.version === "1.1")
    return unmodelled("parsing YAML with a reviver or as 1.1");
  // The host always applies merge keys. This library does so only when asked.
  return source.includes("<<:") && !options?.merge
    ? unmodelled("a YAML merge key that is kept")
    : parseYaml(source);
}
