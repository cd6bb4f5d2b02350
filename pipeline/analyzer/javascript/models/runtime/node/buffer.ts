// A buffer of UTF-8 text, which is all that reading files and requests needs. Other bytes are unknown.
import { derivedFrom, isUnknown, unknownOf, unknownText } from "passport:host";
import type { Dynamic } from "../types.ts";

const LARGEST_ALLOCATION = 1 << 20;

function isUtf8(encoding?: string): boolean {
  return encoding === undefined || encoding === "utf8" || encoding === "utf-8";
}

function bytes(): Dynamic {
  return unknownOf("Uint8Array()", "unmodelled_feature", "binary data is not modelled");
}

export class Buffer {
  declare _text: string;

  constructor(text: string) {
    this._text = text;
  }

  static from(source: Dynamic, encoding?: string): Buffer {
    if (isUnknown(source)) return new Buffer(source);
    if (source instanceof Buffer) return source;
    if (source === undefined || source === null)
      throw new TypeError(unknownText("error", "there is nothing to make a buffer of"));
    return typeof source === "string" && isUtf8(encoding) ? new Buffer(source) : bytes();
  }

  static alloc(length: number): Buffer {
    return isUnknown(length) || length > LARGEST_ALLOCATION
      ? bytes()
      : new Buffer("\0".repeat(length));
  }

  static allocUnsafe = Buffer.alloc;
  static allocUnsafeSlow = Buffer.alloc;

  static concat(parts: Buffer[]): Buffer {
    return new Buffer(parts.map((part) => part.toString()).join(""));
  }

  static isBuffer(value: unknown): boolean {
    return value instanceof Buffer;
  }

  static byteLength(source: Dynamic): number {
    return Buffer.from(source).length;
  }

  /** Positions are known only where each character is one byte. */
  get length(): number {
    return /[\u0080-\uffff]/.test(this._text) ? Number(bytes()) : this._text.length;
  }

  get byteLength(): number {
    return this.length;
  }

  indexOf(part: string | number | Buffer, start?: number): number {
    return this._text.indexOf(
      typeof part === "number" ? String.fromCharCode(part) : `${part}`,
      start,
    );
  }

  set(source: Dynamic, start = 0): void {
    const fits = source instanceof Buffer && !isUnknown(source.length);
    this._text = fits
      ? this._text.slice(0, start) + source._text + this._text.slice(start + source.length)
      : bytes();
  }

  copy(target: Buffer, position?: number, start?: number, end?: number): void {
    target.set(this.subarray(start, end), position);
  }

  subarray(start?: number, end?: number): Buffer {
    return new Buffer(this._text.slice(start, end));
  }

  slice(start?: number, end?: number): Buffer {
    return this.subarray(start, end);
  }

  toString(encoding?: string, start?: number, end?: number): string {
    if (!isUtf8(encoding) && encoding !== "ascii")
      return derivedFrom(
        unknownText("unmodelled_feature", `the ${encoding} encoding is not modelled`),
        this._text,
      );
    return start === undefined ? this._text : this._text.slice(start, end);
  }
}
