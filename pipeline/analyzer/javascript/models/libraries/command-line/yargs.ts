// yargs: options with their defaults and variables, commands, middleware and checks. Help is not rendered.
import { isUnknown, suggestArguments } from "passport:host";
import {
  asList,
  isKnown,
  isRecord,
  unmodelled,
  type Dynamic,
  type Fields,
} from "../shared/values.ts";
import {
  applyDefaults,
  assign,
  camelCase,
  convert,
  kebabCase,
  operandOf,
  placeholdersFor,
  readFlags,
  userArguments,
  type Flag,
  type Operand,
} from "./flags.ts";

interface Option extends Flag {
  isDemanded?: Dynamic;
  choices?: Dynamic[];
  coerce?: Dynamic;
}

interface Command {
  names: string[];
  operands: Operand[];
  builder: Dynamic;
  handler: Dynamic;
}

function spellings(names: string[]): string[] {
  return names.flatMap((name) =>
    [name, camelCase(name), kebabCase(name)].filter(
      (form, index) => index === 0 || (form !== name && name.length > 1),
    ),
  );
}

class Yargs {
  declare words: string[];
  declare envPrefix?: string;
  declare needsCommand?: boolean;
  declared: Option[] = [];
  commands: Command[] = [];
  middlewares: Dynamic[] = [];

  constructor(words: string[]) {
    this.words = isUnknown(words) ? userArguments() : words;
  }

  _option(name: string): Option {
    let option = this.declared.find((other) => other.names.includes(name));
    if (option === undefined) this.declared.push((option = { names: spellings([name]) }));
    return option;
  }

  /** Most setters take a name, a list of names, or an object from names to values. */
  _each(names: Dynamic, value: Dynamic, change: (option: Option, value: Dynamic) => void): this {
    if (isRecord(names))
      for (const name of Object.keys(names)) change(this._option(name), names[name]);
    else for (const name of asList(names)) change(this._option(name), value);
    return this;
  }

  _set(key: keyof Option, names: Dynamic, value: Dynamic): this {
    return this._each(names, value, (option, each) => Object.assign(option, { [key]: each }));
  }

  option(names: Dynamic, settings?: Fields): this {
    return this._each(names, settings, (option, given = {}) => {
      const type = given.type ?? ["boolean", "string", "number"].find((kind) => given[kind]);
      option.names.push(...spellings(asList(given.alias)));
      option.isList = given.type === "array" || given.array;
      option.type = type === "array" ? undefined : type;
      option.isDemanded = given.demandOption ?? given.demand ?? given.required;
      option.choices = given.choices;
      option.coerce = given.coerce;
      option.default = type === "count" ? (given.default ?? 0) : given.default;
    });
  }

  options(names: Dynamic, settings?: Fields): this {
    return this.option(names, settings);
  }
  positional(name: string, settings?: Fields): this {
    return this.option(name, settings);
  }
  alias(names: Dynamic, others?: Dynamic): this {
    return this._each(names, others, (option, more) =>
      option.names.push(...spellings(asList(more))),
    );
  }
  default(names: Dynamic, value?: Dynamic): this {
    return this._set("default", names, isKnown(value, "function") ? value() : value);
  }
  boolean(names: Dynamic): this {
    return this._set("type", names, "boolean");
  }
  string(names: Dynamic): this {
    return this._set("type", names, "string");
  }
  number(names: Dynamic): this {
    return this._set("type", names, "number");
  }
  array(names: Dynamic): this {
    return this._set("isList", names, true);
  }
  choices(names: Dynamic, values?: Dynamic): this {
    return this._set("choices", names, values);
  }
  coerce(names: Dynamic, change?: Dynamic): this {
    return this._set("coerce", names, change);
  }
  demandOption(names: Dynamic): this {
    return this._set("isDemanded", names, true);
  }
  demandCommand(least = 1): this {
    return Object.assign(this, { needsCommand: least > 0 });
  }
  env(prefix: Dynamic = ""): this {
    return Object.assign(this, {
      envPrefix: prefix === false ? undefined : prefix === true ? "" : prefix,
    });
  }
  middleware(callbacks: Dynamic): this {
    return Object.assign(this, { middlewares: [...this.middlewares, ...asList(callbacks)] });
  }
  config(values: Dynamic): this {
    return isRecord(values) ? this.default(values) : this;
  }
  terminalWidth(): number {
    return 80;
  }
  async getHelp(): Promise<string> {
    return unmodelled("yargs' help text");
  }

  check(test: Dynamic): this {
    return this.middleware((argv: Fields) => {
      const verdict = test(argv, {});
      if (!verdict || typeof verdict === "string" || verdict instanceof Error) process.exit(1);
    });
  }

  command(usage: Dynamic, _description?: Dynamic, builder?: Dynamic, handler?: Dynamic): this {
    if (isUnknown(usage)) return this;
    if (Array.isArray(usage) && isRecord(usage[0]))
      return usage.reduce((parser, module) => parser.command(module), this);
    if (isRecord(usage))
      return this.command(
        [...asList(usage.command), ...asList(usage.aliases)],
        undefined,
        usage.builder,
        usage.handler,
      );
    if (isKnown(builder?.handler, "function"))
      return this.command(usage, undefined, builder.builder, builder.handler);
    const forms = asList(usage).map((form) => form.trim().split(/\s+/));
    const names = forms.map(([name]) => (name === "*" ? "$0" : name));
    this.commands.push({ names, operands: forms[0].slice(1).map(operandOf), builder, handler });
    return this;
  }

  get argv(): Dynamic {
    return this.parse();
  }
  parseSync(words?: Dynamic): Dynamic {
    return this.parse(words);
  }
  async parseAsync(words?: Dynamic): Promise<Dynamic> {
    return this.parse(words);
  }

  parse(given?: Dynamic): Dynamic {
    const words =
      isUnknown(given) || given === undefined
        ? this.words
        : typeof given === "string"
          ? given.split(" ").filter(Boolean)
          : given;
    const { command, depth } = this._chooseCommand(words);
    const { values, operands } = readFlags(words, this.declared);
    const rest = operands.slice(depth);
    const missing = placeholdersFor(command?.operands ?? []).slice(rest.length);
    for (const operand of command?.operands ?? []) {
      const option = this._option(operand.name);
      if (rest.length > 0)
        assign(
          values,
          option,
          operand.isList ? rest.splice(0) : convert(rest.shift(), option.type),
        );
      else if (operand.isList) option.default ??= [];
    }
    this._readEnvironment(values);
    applyDefaults(values, this.declared);
    for (const option of this.declared) {
      const [name] = option.names;
      if (name in values && option.coerce) assign(values, option, option.coerce(values[name]));
      if (!(name in values) && option.isDemanded)
        missing.push(`--${name}`, option.choices?.[0] ?? "<value>");
    }
    if (missing.length > 0) suggestArguments(missing);
    if (missing.length > 0 || (this.needsCommand && command === undefined && rest.length === 0))
      process.exit(1);
    const argv = {
      _: [...operands.slice(0, depth), ...rest],
      ...values,
      $0: unmodelled("the name that yargs gives a script"),
    };
    return runSteps([...this.middlewares], command?.handler, argv);
  }

  /** Descends through the commands that the words name, running their builders. */
  _chooseCommand(words: string[]): { command?: Command; depth: number } {
    let command: Command | undefined;
    let depth = 0;
    const outermost = this.commands;
    while (this.commands.length > 0) {
      const word = readFlags(words, this.declared).operands[depth];
      const named = isKnown(word, "string")
        ? this.commands.find((other) => other.names.includes(word))
        : undefined;
      if (named === undefined) {
        for (const other of this.commands)
          if (other.names[0] !== "$0")
            suggestArguments([other.names[0], ...placeholdersFor(other.operands)]);
      }
      const next = named ?? this.commands.find((other) => other.names.includes("$0"));
      if (next === undefined) break;
      command = next;
      if (named) depth += 1;
      this.commands = [];
      if (typeof next.builder === "function") next.builder(this);
      else if (next.builder) this.option(next.builder);
    }
    this.commands = outermost;
    return { command, depth };
  }

  _readEnvironment(values: Fields): void {
    if (this.envPrefix === undefined) return;
    const prefix = this.envPrefix === "" ? "" : this.envPrefix.replace(/_?$/, "_");
    for (const option of this.declared) {
      if (option.names[0] in values) continue;
      const text =
        process.env[prefix + kebabCase(option.names[0]).replaceAll("-", "_").toUpperCase()];
      if (isUnknown(text) || text !== undefined)
        assign(values, option, option.isList ? [text] : convert(text, option.type));
    }
  }
}

/** Middleware and then the handler. The result is a promise only if one of them gave one. */
function runSteps(middlewares: Dynamic[], handler: Dynamic, argv: Fields): Dynamic {
  const isLast = middlewares.length === 0;
  const proceed = (more: Dynamic): Dynamic => {
    if (isLast) return argv;
    return runSteps(
      middlewares.slice(1),
      handler,
      isKnown(more, "object") ? Object.assign(argv, more) : argv,
    );
  };
  const result = (isLast ? handler : middlewares[0])?.(argv);
  return !isUnknown(result) && result instanceof Promise ? result.then(proceed) : proceed(result);
}

function unchanged(this: Yargs): Yargs {
  return this;
}

// Settings that change only help, output or strictness.
for (const name of [
  "completion",
  "conflicts",
  "deprecateOption",
  "describe",
  "detectLocale",
  "epilog",
  "epilogue",
  "example",
  "exitProcess",
  "fail",
  "global",
  "group",
  "help",
  "hide",
  "implies",
  "locale",
  "nargs",
  "normalize",
  "parserConfiguration",
  "recommendCommands",
  "requiresArg",
  "scriptName",
  "showHelp",
  "showHelpOnFail",
  "showHidden",
  "strict",
  "strictCommands",
  "strictOptions",
  "updateStrings",
  "usage",
  "version",
  "wrap",
]) {
  (Yargs.prototype as Fields)[name] = unchanged;
}

export function hideBin(argv: string[]): string[] {
  return argv.slice(2);
}

export default function yargs(words: string[] = userArguments()): Yargs {
  return new Yargs(words);
}

// `require("yargs")` is also a parser itself, over the process's arguments.
for (const name of [
  "command",
  "env",
  "help",
  "option",
  "options",
  "parse",
  "scriptName",
  "usage",
  "version",
]) {
  (yargs as Fields)[name] = (...given: Dynamic[]): Dynamic => (yargs() as Fields)[name](...given);
}
Object.defineProperty(yargs, "argv", { get: () => yargs().argv });
