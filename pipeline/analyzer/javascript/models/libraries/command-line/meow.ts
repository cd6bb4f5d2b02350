import { suggestArguments } from "passport:host";
import { asList, unmodelled, type Dynamic, type Fields } from "../shared/values.ts";
import { applyDefaults, kebabCase, readFlags, userArguments } from "./flags.ts";

export default function meow(help: Dynamic, given?: Fields): Fields {
  const options: Fields = given ?? (typeof help === "object" ? help : {});
  const declared = Object.entries<Fields>(options.flags ?? {});
  const booleanDefault = "booleanDefault" in options ? options.booleanDefault : false;
  const flags = declared.map(([name, flag]) => ({
    names: [
      name,
      kebabCase(name),
      ...asList(flag.shortFlag ?? flag.alias),
      ...asList(flag.aliases),
    ],
    type: flag.type,
    isList: flag.isMultiple,
    default:
      flag.default ?? (flag.isMultiple ? [] : flag.type === "boolean" ? booleanDefault : undefined),
  }));
  const { values, operands } = readFlags(options.argv ?? userArguments(), flags);
  applyDefaults(values, flags);
  const missing = declared.filter(([name, flag]) => flag.isRequired === true && !(name in values));
  if (missing.length > 0) {
    suggestArguments(missing.flatMap(([name]) => [`--${kebabCase(name)}`, "<value>"]));
    process.exit(2);
  }
  return {
    input: operands,
    flags: Object.fromEntries(
      declared.filter(([name]) => name in values).map(([name]) => [name, values[name]]),
    ),
    unnormalizedFlags: values,
    pkg: options.pkg ?? unmodelled("the manifest that meow reads"),
    help: unmodelled("meow's help text"),
    showHelp: () => process.exit(2),
    showVersion: () => process.exit(0),
  };
}
