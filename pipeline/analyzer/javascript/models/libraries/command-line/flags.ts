// Splits a command line into flags and operands, for the parsers that need no declared options.
import { causeOf, isUnknown, offerFlag, unknown } from "passport:host";
import type { Dynamic, Fields } from "../shared/values.ts";

export interface Flag {
  /** Every spelling, the main one first. */
  names: string[];
  type?: string;
  isList?: boolean;
  default?: Dynamic;
}

/** An unknown word stands for a user's value, so it is never a flag. */
export function isFlag(word: Dynamic): boolean {
  return !isUnknown(word) && typeof word === "string" && /^-(?!\d)./.test(word);
}

export function camelCase(name: string): string {
  return name.replace(/-+(.)/g, (_match, letter: string) => letter.toUpperCase());
}

export function kebabCase(name: string): string {
  return name.replace(/([a-z0-9])([A-Z])/g, "$1-$2").toLowerCase();
}

export function userArguments(): string[] {
  return process.argv.slice(2);
}

export function convert(text: Dynamic, type: string | undefined): Dynamic {
  if (type === "number") return Number(text);
  if (isUnknown(text) || typeof text !== "string" || type === "string") return text;
  if (type === "boolean") return text === "true";
  return /^-?(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text) : text;
}

export function assign(values: Fields, flag: Flag, value: Dynamic): void {
  for (const name of flag.names) values[name] = value;
}

export function readFlags(words: string[], flags: Flag[]): { values: Fields; operands: Dynamic[] } {
  const values: Fields = {};
  const operands: Dynamic[] = [];
  const rest = [...words];
  for (const { names, type, default: usual } of flags) {
    const flag = `--${!isUnknown(usual) && usual === true ? "no-" : ""}${names[0]}`;
    offerFlag(type === "boolean" ? [flag] : [flag, "<value>"]);
  }
  const flagNamed = (name: string): Flag =>
    flags.find((flag) => flag.names.includes(name)) ?? { names: [name] };
  while (rest.length > 0) {
    const word = rest.shift() as string;
    if (!isFlag(word)) {
      operands.push(word);
      // An argument that may be anything may be any flag too.
      if (causeOf(word) === "switch")
        Object.assign(values, unknown("switch", "depends on a command-line argument"));
    } else if (word === "--") {
      operands.push(...rest.splice(0));
    } else if (word.startsWith("--no-")) {
      assign(values, flagNamed(word.slice("--no-".length)), false);
    } else {
      const [name, ...inline] = word.replace(/^--?/, "").split("=");
      const letters = word.startsWith("--") ? [name] : name.split("");
      const flag = flagNamed(letters.pop() as string);
      for (const letter of letters) assign(values, flagNamed(letter), true);
      const takesNext = flag.type !== "boolean" && rest.length > 0 && !isFlag(rest[0]);
      const text =
        inline.length > 0
          ? inline.join("=")
          : takesNext
            ? rest.shift()
            : flag.type === "string"
              ? ""
              : true;
      const value = convert(text, flag.type);
      assign(values, flag, flag.isList ? [...(values[flag.names[0]] ?? []), value] : value);
    }
  }
  return { values, operands };
}

export function applyDefaults(values: Fields, flags: Flag[]): void {
  for (const flag of flags) {
    if (!(flag.names[0] in values) && (isUnknown(flag.default) || flag.default !== undefined))
      assign(values, flag, flag.default);
  }
}

export interface Operand {
  name: string;
  isRequired: boolean;
  isList: boolean;
}

/** Reads `<name>`, `[name]` and `<names...>`. */
export function operandOf(usage: string): Operand {
  return {
    name: usage.replace(/[<>[\].]/g, ""),
    isRequired: !usage.startsWith("["),
    isList: usage.includes(".."),
  };
}

export function placeholdersFor(operands: Operand[]): string[] {
  return operands.filter((operand) => operand.isRequired).map(() => "<value>");
}
