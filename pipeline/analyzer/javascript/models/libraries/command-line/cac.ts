import { suggestArguments } from "passport:host";
import type { Dynamic, Fields } from "../shared/values.ts";
import {
  applyDefaults,
  camelCase,
  operandOf,
  placeholdersFor,
  readFlags,
  type Flag,
  type Operand,
} from "./flags.ts";

class Command {
  declare name: string;
  declare operands: Operand[];
  declare commandAction?: Dynamic;
  flags: Flag[] = [];
  aliasNames: string[] = [];

  constructor(usage: string) {
    this.name = usage.replace(/[<[].*/, "").trim();
    this.operands = (usage.match(/[<[].*?[>\]]/g) ?? []).map(operandOf);
  }

  option(usage: string, _description?: string, config?: Fields): this {
    const spellings = usage
      .replace(/[<[].*/, "")
      .split(",")
      .map((name) => name.trim().replace(/^--?(no-)?/, ""));
    const names = [...spellings.map(camelCase), ...spellings].sort(
      (left, right) => right.length - left.length,
    );
    const fallback = config?.default ?? (usage.includes("--no-") ? true : undefined);
    this.flags.push({ names, type: /[<[]/.test(usage) ? undefined : "boolean", default: fallback });
    return this;
  }

  alias(name: string): this {
    this.aliasNames.push(name);
    return this;
  }

  action(callback: Dynamic): this {
    this.commandAction = callback;
    return this;
  }

  usage(): this {
    return this;
  }
  example(): this {
    return this;
  }
  version(): this {
    return this;
  }
  allowUnknownOptions(): this {
    return this;
  }
}

export class CAC extends Command {
  declare matchedCommand?: Command;
  commands: Command[] = [];
  args: string[] = [];
  options: Fields = {};

  command(usage: string): Command {
    const command = new Command(usage);
    this.commands.push(command);
    return command;
  }

  help(): this {
    return this;
  }
  on(): this {
    return this;
  }
  outputHelp(): void {}

  parse(argv: string[] = process.argv, settings?: Fields): Fields {
    const words = argv.slice(2);
    const [first] = readFlags(words, this.flags).operands;
    const named = this.commands.find(
      (command) => command.name === first || command.aliasNames.includes(first),
    );
    const command =
      named ?? this.commands.find((other) => other.name === "" || other.aliasNames.includes("!"));
    if (!named)
      for (const other of this.commands)
        suggestArguments([other.name, ...placeholdersFor(other.operands)].filter(Boolean));
    const flags = [...this.flags, ...(command?.flags ?? [])];
    const { values, operands } = readFlags(words, flags);
    applyDefaults(values, flags);
    this.matchedCommand = command;
    this.args = operands.slice(named ? 1 : 0);
    this.options = {
      "--": [],
      ...Object.fromEntries(
        Object.entries(values).map(([name, value]) => [camelCase(name), value]),
      ),
    };
    if (settings?.run !== false) this.runMatchedCommand();
    return { args: this.args, options: this.options };
  }

  runMatchedCommand(): Dynamic {
    const command = this.matchedCommand;
    if (!command?.commandAction) return undefined;
    if (this.args.length < placeholdersFor(command.operands).length)
      throw new Error("a required argument is missing");
    const values = command.operands.map((operand, index) =>
      operand.isList ? this.args.slice(index) : this.args[index],
    );
    return command.commandAction(...values, this.options);
  }
}

export function cac(name = ""): CAC {
  return new CAC(name);
}

export default cac;
