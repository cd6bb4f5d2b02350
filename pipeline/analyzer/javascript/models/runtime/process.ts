import {
  callAtEnd,
  entryPath,
  exit as end,
  install,
  isUnknown,
  onUnhandledRejection,
  outOfTurn,
  partOf,
  readArguments,
  readVariable,
  standingFor,
  suggestArguments,
  unknownText,
  variableNames,
} from "passport:host";
import type { Callback, Dynamic, Fields } from "./types.ts";
import { EventEmitter } from "./node/events.ts";
import { standardError, standardInput, standardOutput } from "./node/stdio.ts";

/** What the program has set. */
export const assigned: Fields = Object.create(null);

function variable(assigned: Fields, name: string | symbol): string | undefined {
  // The language asks any object for these two, and a text under either changes nothing.
  if (typeof name !== "string" || (!isUnknown(name) && ["toJSON", "then"].includes(name)))
    return undefined;
  return name in assigned ? assigned[name] : readVariable(name);
}

const environment: ProxyHandler<Fields> & { isEnvironment: true } = {
  isEnvironment: true,
  get: variable,
  set(assigned, name, value: unknown): boolean {
    assigned[name] = isUnknown(value) ? value : `${value}`;
    return true;
  },
  has: (assigned, name) => variable(assigned, name) !== undefined,
  getOwnPropertyDescriptor(assigned, name): PropertyDescriptor | undefined {
    const value = variable(assigned, name);
    return value === undefined
      ? value
      : { value, enumerable: true, writable: true, configurable: true };
  },
  ownKeys: (assigned) => [...new Set([...variableNames(), ...Object.keys(assigned)])],
};
const env = new Proxy(assigned, environment);

/** A flag that the program looks for is worth trying. */
function watchFlags(words: string[]): string[] {
  const watched = (method: Callback): Callback =>
    function (this: string[], word: Dynamic, ...more: unknown[]) {
      if (!isUnknown(word) && typeof word === "string" && word.length > 2) suggestArguments([word]);
      return method.call(this, word, ...more);
    };
  install(words, {
    includes: watched(words.includes),
    indexOf: watched(words.indexOf),
    slice(this: string[], start?: number, stop?: number): string[] {
      return watchFlags(Array.prototype.slice.call(this, start, stop));
    },
  });
  return words;
}

function machine(what: string): string {
  return unknownText("machine_state", `depends on ${what}`);
}

let commandLine: string[] | undefined;

class Process extends EventEmitter {
  env = env;
  stdin = standardInput;
  stdout = standardOutput;
  stderr = standardError;
  execArgv = [];
  version = machine("the version of Node");
  versions = { node: this.version, v8: this.version };
  release = { name: "node" };
  title = "node";
  exitCode: number | undefined;

  get argv(): string[] {
    return (commandLine ??= watchFlags(["node", entryPath(), ...readArguments()]));
  }
  set argv(words: string[]) {
    commandLine = words;
  }
  get platform(): string {
    return machine("the platform");
  }
  get arch(): string {
    return machine("the processor");
  }
  get execPath(): string {
    return machine("where Node is installed");
  }
  get pid(): number {
    return Number(machine("the process number"));
  }
  get [Symbol.toStringTag](): string {
    return "process";
  }

  /** Its other events are signals and the ways in which it ends. */
  override on(name: unknown, listener: Callback): this {
    if (name === "unhandledRejection") onUnhandledRejection(listener);
    callAtEnd(listener);
    return this;
  }
  override once(name: unknown, listener: Callback): this {
    return this.on(name, listener);
  }
  cwd(): string {
    return standingFor(machine("the working folder"), ".");
  }
  exit(code?: number): never {
    return end(code ?? process.exitCode);
  }
  nextTick(callback: Callback, ...values: unknown[]): void {
    outOfTurn(() => void callback(...values));
  }
  emitWarning(): void {}
  chdir(): void {}
}

export const process: Dynamic = new Process();
const MISSING = [
  "features",
  "getBuiltinModule",
  "getuid",
  "getgid",
  "hrtime",
  "kill",
  "memoryUsage",
  "ppid",
  "report",
  "uptime",
  "umask",
  "binding",
  "cpuUsage",
  "loadEnvFile",
  "config",
];
const rest: Fields = partOf({}, "process");
for (const name of MISSING) process[name] = rest[name];
