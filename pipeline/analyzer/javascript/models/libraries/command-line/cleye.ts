import { suggestArguments } from "passport:host";
import { asList, isKnown, type Dynamic, type Fields } from "../shared/values.ts";
import {
  camelCase,
  kebabCase,
  operandOf,
  placeholdersFor,
  readFlags,
  userArguments,
} from "./flags.ts";

export function command(options: Fields, callback?: Dynamic): Fields {
  return { options, callback };
}

/** A flag is declared by its converter, a list of one converter, or an object that has either as `type`. */
function flagValues(declared: Fields, words: string[]): { flags: Fields; operands: Dynamic[] } {
  const specs = Object.entries<Dynamic>(declared).map(([name, given]) => {
    const spec: Fields = given.type === undefined ? { type: given } : given;
    const [convert] = asList(spec.type);
    const names = [name, kebabCase(name), ...asList(spec.alias)];
    return {
      names,
      spec,
      convert,
      type: convert === Boolean ? "boolean" : "string",
      isList: Array.isArray(spec.type),
    };
  });
  const { values, operands } = readFlags(words, specs);
  const flags: Fields = {};
  for (const {
    names: [name],
    spec,
    convert,
    isList,
  } of specs) {
    if (name in values)
      flags[name] = isList
        ? values[name].map((text: string) => convert(text))
        : convert(values[name]);
    else
      flags[name] = isKnown(spec.default, "function")
        ? spec.default()
        : (spec.default ?? (isList ? [] : undefined));
  }
  return { flags, operands };
}

export function cli(options: Fields, callback?: Dynamic, words = userArguments()): Fields {
  const commands: Fields[] = options.commands ?? [];
  const namesOf = (other: Fields): string[] => [other.options.name, ...asList(other.options.alias)];
  const named = isKnown(words[0], "string")
    ? commands.find((other) => namesOf(other).includes(words[0]))
    : undefined;
  if (named)
    return { ...cli(named.options, named.callback, words.slice(1)), command: named.options.name };
  for (const other of commands) suggestArguments([other.options.name]);

  const { flags, operands } = flagValues(options.flags ?? {}, words);
  const parameters = asList(options.parameters)
    .filter((usage) => usage !== "--")
    .map(operandOf);
  const missing = placeholdersFor(parameters).slice(operands.length);
  if (missing.length > 0) {
    suggestArguments(missing);
    process.exit(1);
  }
  const byName = parameters.map(({ name, isList }, index) => [
    camelCase(name.replaceAll(" ", "-")),
    isList ? operands.slice(index) : operands[index],
  ]);
  const parsed = {
    flags,
    unknownFlags: {},
    _: Object.assign([...operands], Object.fromEntries(byName)),
    showHelp(): void {},
    showVersion(): void {},
  };
  callback?.(parsed);
  return parsed;
}
