import {
  entryPath,
  exit as end,
  install,
  isUnknown,
  readArguments,
  readVariable,
  suggestArguments,
  unknownText,
  variableNames,
} from "passport:host";
import type { Callback, Dynamic, Fields } from "./types.ts";
import { EventEmitter } from "./node/events.ts";
import { standardError, standardInput, standardOutput } from "./node/stdio.ts";

const NODE_VERSION = "22.12.0";

function variable(assigned: Fields, name: string | symbol): string | undefined {
  if (typeof name !== "string") return undefined;
  return name in assigned ? assigned[name] : readVariable(name);
}

const env: Fields = new Proxy({} as Fields, {
  get: variable,
  set(assigned, name, value: unknown): boolean {
    assigned[name] = isUnknown(value) ? value : `${value}`;
    return true;
  },
  has: (assigned, name) => variable(assigned, name) !== undefined,
  ownKeys: (assigned) => [...new Set([...variableNames(), ...Object.keys(assigned)])],
});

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
  version = `v${NODE_VERSION}`;
  versions = { node: NODE_VERSION };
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

  cwd(): string {
    return machine("the working folder");
  }
  exit(code?: number): never {
    return end(code ?? process.exitCode);
  }
  nextTick(callback: Callback, ...values: unknown[]): void {
    setImmediate(callback, ...values);
  }
  emitWarning(): void {}
  chdir(): void {}
}

export const process: Dynamic = new Process();
