import type { Dynamic } from "./types.ts";

function padding(text: string, length: number, filler: string): string {
  const missing = Math.max(0, length - text.length);
  return filler.repeat(missing).slice(0, missing);
}

export const stringMethods = {
  at(this: string, position: number): string | undefined {
    return this[position < 0 ? this.length + position : position];
  },
  padStart(this: string, length: number, filler = " "): string {
    return padding(this, length, filler) + this;
  },
  padEnd(this: string, length: number, filler = " "): string {
    return this + padding(this, length, filler);
  },
  search(this: string, pattern: RegExp): number {
    return new RegExp(pattern).exec(this)?.index ?? -1;
  },
  trimLeft: String.prototype.trimStart,
  trimRight: String.prototype.trimEnd,
  toLocaleLowerCase: String.prototype.toLowerCase,
  toLocaleUpperCase: String.prototype.toUpperCase,
  [Symbol.iterator](this: string): Iterable<string> {
    return [...this].values();
  },
};

export const stringStatics = {
  raw(template: { raw: string[] }, ...values: Dynamic[]): string {
    return template.raw
      .map((piece, position) => (position === 0 ? piece : `${values[position - 1]}${piece}`))
      .join("");
  },
};

function flag(pattern: Dynamic, letter: string): boolean {
  return pattern.flags.includes(letter);
}

export const regExpMethods = {
  get global(): boolean {
    return flag(this, "g");
  },
  get ignoreCase(): boolean {
    return flag(this, "i");
  },
  get multiline(): boolean {
    return flag(this, "m");
  },
  get dotAll(): boolean {
    return flag(this, "s");
  },
  get unicode(): boolean {
    return flag(this, "u");
  },
  get sticky(): boolean {
    return flag(this, "y");
  },
  toString(this: RegExp): string {
    return `/${this.source}/${this.flags}`;
  },
  [Symbol.toStringTag]: "RegExp",
};
