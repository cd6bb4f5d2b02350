import { isUnknown, parseYaml } from "passport:host";
import { unmodelled, type Dynamic } from "../shared/values.ts";
import { chosenRelease, release } from "../shared/versions.ts";

const keepsMergeKeys = chosenRelease("js-yaml") >= release(5);

/** Whether an unquoted date is a text or a `Date` depends on the release and its options. */
function withoutDates(value: Dynamic, dates: string[]): Dynamic {
  if (typeof value === "string")
    return dates.includes(value) ? unmodelled("an unquoted date in YAML") : value;
  if (typeof value === "object" && value !== null) {
    for (const key of Object.keys(value)) value[key] = withoutDates(value[key], dates);
  }
  return value;
}

export function load(given: Dynamic): Dynamic {
  if (isUnknown(given)) return given;
  const source = String(given);
  if (keepsMergeKeys && source.includes("<<:")) return unmodelled("a YAML merge key that is kept");
  const value = parseYaml(source);
  const bare = source.match(
    /[\s\x5b,]\d{4}-\d\d?-\d\d?(?:[Tt ]\d[\d:.]+(?: ?(?:Z|[+-][\d:]+))?)?/g,
  );
  return bare === null || isUnknown(value)
    ? value
    : withoutDates(
        value,
        bare.map((match) => match.slice(1)),
      );
}

export { load as safeLoad };
