// commander: options with their defaults and variables, subcommands, hooks and actions. Help is not rendered.
import { isUnknown, offerFlag, suggestArguments } from "passport:host";
import { isKnown, unmodelled, type Dynamic, type Fields } from "../shared/values.ts";
import { chosenRelease, release } from "../shared/versions.ts";
import { Argument, CommanderError, InvalidArgumentError, Option } from "./commander-options.ts";
import { isFlag, placeholdersFor } from "./flags.ts";

export {
  Argument,
  CommanderError,
  InvalidArgumentError,
  InvalidArgumentError as InvalidOptionArgumentError,
  Option,
};

const storesPropertiesByDefault = chosenRelease("commander") < release(7);

type Step = () => Dynamic;

export class Command {
  declare _name: string;
  declare _description?: string;
  declare _version?: string;
  declare _action?: Dynamic;
  declare _defaultCommand?: Command;
  declare _exitCallback?: Dynamic;
  declare _allowsUnknownOptions?: boolean;
  _storesProperties = storesPropertiesByDefault;
  parent: Command | null = null;
  commands: Command[] = [];
  options: Option[] = [];
  registeredArguments: Argument[] = [];
  args: string[] = [];
  processedArgs: Dynamic[] = [];
  _aliases: string[] = [];
  _hooks: { event: string; listener: Dynamic }[] = [];
  _optionValues: Fields = {};
  _optionValueSources: Fields = {};

  constructor(name = "") {
    this._name = name;
  }

  _property(key: string, given: Dynamic[]): Dynamic {
    return given.length === 0 ? (this as Fields)[key] : Object.assign(this, { [key]: given[0] });
  }

  name(...given: string[]): Dynamic {
    return this._property("_name", given);
  }
  description(...given: string[]): Dynamic {
    return this._property("_description", given);
  }
  version(...given: string[]): Dynamic {
    return this._property("_version", given);
  }
  action(callback: Dynamic): this {
    return this._property("_action", [callback]);
  }
  allowUnknownOption(allows = true): this {
    return this._property("_allowsUnknownOptions", [allows]);
  }
  storeOptionsAsProperties(stores = true): this {
    return this._property("_storesProperties", [stores]);
  }
  alias(name: string): this {
    return this.aliases([name]);
  }
  aliases(names: string[]): this {
    return this._property("_aliases", [[...this._aliases, ...names]]);
  }
  hook(event: string, listener: Dynamic): this {
    return this._property("_hooks", [[...this._hooks, { event, listener }]]);
  }
  createCommand(name?: string): Command {
    return new Command(name);
  }
  createOption(flags: string): Option {
    return new Option(flags);
  }
  createArgument(usage: string): Argument {
    return new Argument(usage);
  }

  exitOverride(callback?: Dynamic): this {
    this._exitCallback =
      callback ??
      ((error: Error) => {
        throw error;
      });
    return this;
  }

  command(usage: string, descriptionOrOptions?: Dynamic, executableOptions?: Fields): Command {
    const [name, ...operands] = usage.trim().split(/ +/);
    const command = this.createCommand(name);
    for (const operand of operands) command.argument(operand);
    const isExecutable = typeof descriptionOrOptions === "string";
    this.addCommand(command, isExecutable ? executableOptions : descriptionOrOptions);
    return isExecutable ? this : command;
  }

  addCommand(command: Command, options?: Fields): this {
    if (isUnknown(command)) return this;
    command.parent = this;
    this.commands.push(command);
    if (options?.isDefault || command._name === "*") this._defaultCommand = command;
    return this;
  }

  argument(
    usage: string,
    _description?: string,
    parserOrDefault?: Dynamic,
    fallback?: Dynamic,
  ): this {
    return this.addArgument(new Argument(usage)._configure(parserOrDefault, fallback));
  }

  arguments(usage: string): this {
    for (const operand of usage.trim().split(/ +/)) this.argument(operand);
    return this;
  }

  addArgument(argument: Argument): this {
    this.registeredArguments.push(argument);
    return this;
  }

  option(
    flags: string,
    _description?: string,
    parserOrDefault?: Dynamic,
    fallback?: Dynamic,
  ): this {
    return this.addOption(new Option(flags)._configure(parserOrDefault, fallback));
  }

  requiredOption(
    flags: string,
    _description?: string,
    parserOrDefault?: Dynamic,
    fallback?: Dynamic,
  ): this {
    return this.addOption(
      new Option(flags)._configure(parserOrDefault, fallback).makeOptionMandatory(),
    );
  }

  addOption(option: Option): this {
    const key = option.attributeName();
    const isLoneNegation =
      option.negate && !this.options.some((other) => other.attributeName() === key);
    const fallback = isLoneNegation
      ? (option.defaultValue ?? true)
      : option.negate
        ? undefined
        : option.defaultValue;
    if (isUnknown(fallback) || fallback !== undefined)
      this.setOptionValueWithSource(key, fallback, "default");
    this.options.push(option);
    return this;
  }

  opts(): Fields {
    return this._optionValues;
  }
  optsWithGlobals(): Fields {
    return { ...this.opts(), ...this.parent?.optsWithGlobals() };
  }
  getOptionValue(key: string): Dynamic {
    return this._optionValues[key];
  }
  getOptionValueSource(key: string): Dynamic {
    return this._optionValueSources[key];
  }
  getOptionValueSourceWithGlobals(key: string): Dynamic {
    return this.parent?.getOptionValueSourceWithGlobals(key) ?? this.getOptionValueSource(key);
  }
  setOptionValue(key: string, value: Dynamic): this {
    return this.setOptionValueWithSource(key, value, undefined);
  }

  setOptionValueWithSource(key: string, value: Dynamic, source: string | undefined): this {
    this._optionValues[key] = value;
    this._optionValueSources[key] = source;
    if (this._storesProperties) (this as Fields)[key] = value;
    return this;
  }

  helpInformation(): string {
    return unmodelled("commander's help text");
  }
  outputHelp(): void {}
  help(): void {
    this._exit(0, "commander.help", "(outputHelp)");
  }
  error(message: string): void {
    this._exit(1, "commander.error", message);
  }

  _exit(exitCode: number, code: string, message: string): void {
    this._lineage()
      .find((command) => command._exitCallback)
      ?._exitCallback(new CommanderError(exitCode, code, message));
    process.exit(exitCode);
  }

  /** This command and those above it, innermost first. */
  _lineage(): Command[] {
    return this.parent ? [this, ...this.parent._lineage()] : [this];
  }

  parse(argv?: string[], options?: Fields): this {
    const steps = this._plan(wordsOf(argv, options));
    while (steps.length > 0) {
      const result = (steps.shift() as Step)();
      if (steps.length > 0 && result instanceof Promise) {
        void result.then(() => runInTurn(steps));
        break;
      }
    }
    return this;
  }

  async parseAsync(argv?: string[], options?: Fields): Promise<this> {
    await runInTurn(this._plan(wordsOf(argv, options)));
    return this;
  }

  /** Takes this command's options out of the words. The rest is left for subcommands and operands. */
  parseOptions(words: string[]): { operands: string[]; unknown: string[] } {
    const operands: string[] = [];
    const unknown: string[] = [];
    const rest = [...words];
    while (rest.length > 0) {
      const word = rest.shift() as string;
      const [spelling, ...inline] = isFlag(word) ? word.split("=") : [];
      const option = this.options.find((other) => other.spellings.includes(spelling));
      if (spelling === "--") {
        operands.push(...rest.splice(0));
      } else if (option === undefined) {
        (isFlag(word) || unknown.length > 0 ? unknown : operands).push(word);
      } else if (inline.length > 0) {
        this._receive(option, inline.join("="), "cli");
      } else {
        const hasValue = (): boolean => rest.length > 0 && !isFlag(rest[0]);
        this._receive(
          option,
          option.required || (option.optional && hasValue()) ? rest.shift() : undefined,
          "cli",
        );
        while (option.variadic && hasValue()) this._receive(option, rest.shift(), "cli");
      }
    }
    return { operands, unknown };
  }

  _receive(option: Option, text: Dynamic, source: string): void {
    const key = option.attributeName();
    let value = isUnknown(text) ? text : (text ?? option.presetArg);
    if (!isUnknown(value) && value === undefined) value = !option.negate;
    else if (option.parseArg) value = option.parseArg(value, this.getOptionValue(key));
    else if (option.variadic)
      value =
        this.getOptionValueSource(key) === source ? [...this.getOptionValue(key), value] : [value];
    this.setOptionValueWithSource(key, value, source);
    for (const [other, implied] of Object.entries(option.implied ?? {})) {
      if (!["cli", "env"].includes(this.getOptionValueSource(other)))
        this.setOptionValueWithSource(other, implied, "implied");
    }
  }

  _readEnvironment(): void {
    for (const option of this.options) {
      if (
        option.envVar === undefined ||
        this.getOptionValueSource(option.attributeName()) === "cli"
      )
        continue;
      const text = process.env[option.envVar];
      if (isUnknown(text) || text !== undefined)
        this._receive(option, option.required || option.optional ? text : undefined, "env");
    }
  }

  /** Reads the words, and gives the hooks and the action that they call for. */
  _plan(words: string[]): Step[] {
    const { operands, unknown } = this.parseOptions(words);
    this._readEnvironment();
    this._offerFlags();
    this.args = [...operands, ...unknown];
    const [first] = operands;
    const named = isKnown(first, "string")
      ? this.commands.find((other) => other._name === first || other._aliases.includes(first))
      : undefined;
    if (named === undefined)
      for (const other of this.commands) suggestArguments([other._name, ...other._placeholders()]);
    const next = named ?? this._defaultCommand;
    if (next !== undefined)
      return [
        ...this._hooksFor("preSubcommand", next),
        ...next._plan(this.args.slice(named ? 1 : 0)),
      ];
    if (
      this.commands.length > 0 &&
      this._action === undefined &&
      (this.args.length === 0 || operands.length > 0)
    )
      this.help();
    if (unknown.length > 0 && !this._allowsUnknownOptions)
      this.error(`unknown option ${unknown[0]}`);
    this._requireInput();
    this.processedArgs = this.registeredArguments.map((argument, index) =>
      this._operandValue(argument, index),
    );
    if (this._action === undefined) return [];
    const lineage = this._lineage();
    return [
      ...[...lineage].reverse().flatMap((command) => command._hooksFor("preAction", this)),
      () => this._action(...this.processedArgs, this._storesProperties ? this : this.opts(), this),
      ...lineage.flatMap((command) => command._hooksFor("postAction", this)),
    ];
  }

  _offerFlags(): void {
    for (const option of this.options) {
      const takesValue = option.required || option.optional;
      offerFlag([option.long ?? option.spellings[0], ...(takesValue ? ["<value>"] : [])]);
    }
    if (this.registeredArguments.some(({ operand }) => !operand.isRequired)) offerFlag([]);
  }

  _hooksFor(event: string, target: Command): Step[] {
    return this._hooks
      .filter((hook) => hook.event === event)
      .map((hook) => () => hook.listener(this, target));
  }

  _placeholders(): string[] {
    return placeholdersFor(this.registeredArguments.map((argument) => argument.operand));
  }

  _requireInput(): void {
    const missing = this._placeholders().slice(this.args.length);
    for (const command of this._lineage()) {
      for (const option of command.options) {
        const value = command.getOptionValue(option.attributeName());
        if (!option.mandatory || isUnknown(value) || value !== undefined) continue;
        missing.push(option.long ?? option.spellings[0], option.argChoices?.[0] ?? "<value>");
      }
    }
    if (missing.length === 0) return;
    suggestArguments(missing);
    this.error("a required argument or option is missing");
  }

  _operandValue(argument: Argument, index: number): Dynamic {
    const { parseArg, defaultValue } = argument;
    if (index >= this.args.length)
      return defaultValue ?? (argument.operand.isList ? [] : undefined);
    if (!argument.operand.isList)
      return parseArg ? parseArg(this.args[index], defaultValue) : this.args[index];
    const texts = this.args.slice(index);
    return parseArg ? texts.reduce((value, text) => parseArg(text, value), defaultValue) : texts;
  }
}

// Settings that change only help, output or strictness.
for (const name of [
  "addHelpCommand",
  "addHelpOption",
  "addHelpText",
  "allowExcessArguments",
  "combineFlagAndOptionalValue",
  "commandsGroup",
  "configureHelp",
  "configureOutput",
  "copyInheritedSettings",
  "enablePositionalOptions",
  "helpCommand",
  "helpGroup",
  "helpOption",
  "on",
  "optionsGroup",
  "passThroughOptions",
  "showHelpAfterError",
  "showSuggestionAfterError",
  "summary",
  "usage",
]) {
  (Command.prototype as Fields)[name] = unchanged;
}

function unchanged(this: Command): Command {
  return this;
}

function wordsOf(argv: string[] | undefined, options: Fields | undefined): string[] {
  // A line that cannot be followed is taken for the real one.
  if (isUnknown(argv) || argv === undefined) return process.argv.slice(2);
  return argv.slice(options?.from === "user" ? 0 : 2);
}

async function runInTurn(steps: Step[]): Promise<void> {
  for (const step of steps) await step();
}

export const program = new Command();
export const { createCommand, createOption, createArgument } = Command.prototype;

export default Object.assign(program, {
  program,
  Command,
  Option,
  Argument,
  CommanderError,
  InvalidArgumentError,
});
