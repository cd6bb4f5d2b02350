import { isKnown, type Dynamic, type Fields } from "../shared/values.ts";
import { camelCase, operandOf, type Operand } from "./flags.ts";

export class CommanderError extends Error {
  declare exitCode: number;
  declare code: string;

  constructor(exitCode: number, code: string, message: string) {
    super(message);
    this.exitCode = exitCode;
    this.code = code;
  }
}

export class InvalidArgumentError extends CommanderError {
  constructor(message: string) {
    super(1, "commander.invalidArgument", message);
  }
}

class Parameter {
  declare defaultValue?: Dynamic;
  declare parseArg?: Dynamic;
  declare argChoices?: string[];

  default(value: Dynamic): this {
    this.defaultValue = value;
    return this;
  }

  argParser(parser: Dynamic): this {
    this.parseArg = parser;
    return this;
  }

  choices(values: string[]): this {
    this.argChoices = values;
    return this;
  }

  /** The trailing arguments of `option` and `argument`: a parser and a default, or only a default. */
  _configure(parserOrDefault: Dynamic, fallback: Dynamic): this {
    if (isKnown(parserOrDefault, "function"))
      return this.argParser(parserOrDefault).default(fallback);
    const isPattern = isKnown(parserOrDefault, "object") && parserOrDefault instanceof RegExp;
    return this.default(isPattern || fallback !== undefined ? fallback : parserOrDefault);
  }
}

export class Argument extends Parameter {
  declare operand: Operand;

  constructor(usage: string) {
    super();
    this.operand = operandOf(usage);
  }

  name(): string {
    return this.operand.name;
  }

  argRequired(): this {
    this.operand.isRequired = true;
    return this;
  }

  argOptional(): this {
    this.operand.isRequired = false;
    return this;
  }
}

export class Option extends Parameter {
  declare flags: string;
  declare spellings: string[];
  declare long?: string;
  declare short?: string;
  declare required: boolean;
  declare optional: boolean;
  declare variadic: boolean;
  declare negate: boolean;
  declare mandatory?: boolean;
  declare envVar?: string;
  declare presetArg?: Dynamic;
  declare implied?: Fields;

  constructor(flags: string) {
    super();
    this.flags = flags;
    this.spellings = flags.split(/[ |,]+/).filter((word) => word.startsWith("-"));
    this.long = this.spellings.findLast((word) => word.startsWith("--"));
    this.short = this.spellings.find((word) => word !== this.long);
    this.required = flags.includes("<");
    this.optional = flags.includes("[");
    this.variadic = /\.\.\.[>\]]$/.test(flags);
    this.negate = this.long?.startsWith("--no-") ?? false;
  }

  name(): string {
    return (this.long ?? this.spellings[0]).replace(/^--?/, "");
  }
  attributeName(): string {
    return camelCase(this.negate ? this.name().slice("no-".length) : this.name());
  }
  env(envVar: string): this {
    return Object.assign(this, { envVar });
  }
  preset(presetArg: Dynamic): this {
    return Object.assign(this, { presetArg });
  }
  implies(implied: Fields): this {
    return Object.assign(this, { implied });
  }
  makeOptionMandatory(mandatory = true): this {
    return Object.assign(this, { mandatory });
  }
  conflicts(): this {
    return this;
  }
  hideHelp(): this {
    return this;
  }
  helpGroup(): this {
    return this;
  }
}
