import { isUnknown } from "passport:host";
import type { Dynamic } from "../types.ts";
import { lengthOf, toInteger, toObject } from "./checks.ts";

function textOf(value: Dynamic): string {
  if (isUnknown(value) || typeof value !== "string") toObject(value);
  return `${value}`;
}

function padding(text: string, length: number, filler: unknown): string {
  const missing = toInteger(length) - text.length;
  if (missing <= 0) return "";
  return `${filler}`.repeat(missing).slice(0, missing);
}

export const stringMethods = {
  at(given: number): string | undefined {
    const text = textOf(this);
    const position = toInteger(given);
    return text[position < 0 ? text.length + position : position];
  },
  padStart(length: number, filler = " "): string {
    const text = textOf(this);
    return padding(text, length, filler) + text;
  },
  padEnd(length: number, filler = " "): string {
    const text = textOf(this);
    return text + padding(text, length, filler);
  },
};

export const stringStatics = {
  raw(template: { raw: string[] }, ...values: Dynamic[]): string {
    const pieces = toObject(template.raw);
    const count = lengthOf(pieces);
    let text = "";
    for (let position = 0; position < count; position++) {
      text += `${pieces[position]}`;
      if (position + 1 < count && position < values.length) text += `${values[position]}`;
    }
    return text;
  },
};

export const regExpMethods = {
  toString(this: RegExp): string {
    return `/${this.source}/${this.flags}`;
  },
};
