import { offerFlag } from "passport:host";
import { asList, type Dynamic, type Fields } from "../shared/values.ts";
import { applyDefaults, convert, readFlags, type Flag } from "./flags.ts";

export default function minimist(words: string[], options: Fields = {}): Fields {
  const flags: Flag[] = Object.entries(options.alias ?? {}).map(([name, aliases]) => ({
    names: [name, ...asList(aliases)],
  }));
  const declare = (name: string, traits: Fields): void => {
    const flag = flags.find((other) => other.names.includes(name));
    if (flag) Object.assign(flag, traits);
    else flags.push({ names: [name], ...traits });
  };
  for (const name of asList(options.string)) declare(name, { type: "string" });
  for (const name of options.boolean === true ? [] : asList(options.boolean))
    declare(name, { type: "boolean", default: false });
  for (const [name, value] of Object.entries(options.default ?? {}))
    declare(name, { default: value });
  const { values, operands } = readFlags(words, flags);
  offerFlag([]);
  applyDefaults(values, flags);
  return { _: operands.map((operand: Dynamic) => convert(operand, undefined)), ...values };
}
