// The texts and numbers of zod 4, whose methods add checks.
import { unmodelled, type Dynamic } from "../../shared/values.ts";
import * as checks from "./checks.ts";
import { limitsOf } from "./traits.ts";
import { Sized, ZodType } from "./types.ts";

class Text extends Sized {
  get format(): Dynamic {
    return limitsOf(this.def).format ?? null;
  }
  get minLength(): Dynamic {
    return limitsOf(this.def).minimum ?? null;
  }
  get maxLength(): Dynamic {
    return limitsOf(this.def).maximum ?? null;
  }
  regex(pattern: Dynamic): Dynamic {
    return this._checked(checks.regex(pattern));
  }
  includes(text: Dynamic, params?: Dynamic): Dynamic {
    return this._checked(checks.includes(text, params));
  }
  startsWith(text: Dynamic): Dynamic {
    return this._checked(checks.startsWith(text));
  }
  endsWith(text: Dynamic): Dynamic {
    return this._checked(checks.endsWith(text));
  }
  lowercase(): Dynamic {
    return this._checked(checks.lowercase());
  }
  uppercase(): Dynamic {
    return this._checked(checks.uppercase());
  }
  trim(): Dynamic {
    return this._checked(checks.trim());
  }
  normalize(form?: string): Dynamic {
    return this._checked(checks.normalize(form));
  }
  toLowerCase(): Dynamic {
    return this._checked(checks.toLowerCase());
  }
  toUpperCase(): Dynamic {
    return this._checked(checks.toUpperCase());
  }
  slugify(): Dynamic {
    return this.overwrite(() => unmodelled("slugify"));
  }
}

export class ZodStringFormat extends Text {}

export class ZodString extends Text {
  _format(format: string, params?: Dynamic): ZodString {
    return this._checked(checks.formatCheck(format, params));
  }
  email(params?: Dynamic): ZodString {
    return this._format("email", params);
  }
  url(params?: Dynamic): ZodString {
    return this._format("url", params);
  }
  uuid(params?: Dynamic): ZodString {
    return this._format("uuid", params);
  }
  uuidv4(): ZodString {
    return this.uuid({ version: "v4" });
  }
  uuidv6(): ZodString {
    return this.uuid({ version: "v6" });
  }
  uuidv7(): ZodString {
    return this.uuid({ version: "v7" });
  }
  datetime(params?: Dynamic): ZodString {
    return this._format("datetime", params);
  }
  time(params?: Dynamic): ZodString {
    return this._format("time", params);
  }
  nanoid(params?: Dynamic): ZodString {
    return this._format("nanoid", params);
  }
  date(): ZodString {
    return this._format("date");
  }
  duration(): ZodString {
    return this._format("duration");
  }
  jwt(): ZodString {
    return this._format("jwt");
  }
  emoji(): ZodString {
    return this._format("emoji");
  }
  guid(): ZodString {
    return this._format("guid");
  }
  cuid(): ZodString {
    return this._format("cuid");
  }
  cuid2(): ZodString {
    return this._format("cuid2");
  }
  ulid(): ZodString {
    return this._format("ulid");
  }
  base64(): ZodString {
    return this._format("base64");
  }
  base64url(): ZodString {
    return this._format("base64url");
  }
  xid(): ZodString {
    return this._format("xid");
  }
  ksuid(): ZodString {
    return this._format("ksuid");
  }
  ipv4(): ZodString {
    return this._format("ipv4");
  }
  ipv6(): ZodString {
    return this._format("ipv6");
  }
  cidrv4(): ZodString {
    return this._format("cidrv4");
  }
  cidrv6(): ZodString {
    return this._format("cidrv6");
  }
  e164(): ZodString {
    return this._format("e164");
  }
}

class Ordered extends ZodType {
  min(value: Dynamic): Dynamic {
    return this._checked(checks.gte(value));
  }
  max(value: Dynamic): Dynamic {
    return this._checked(checks.lte(value));
  }
  gte(value: Dynamic): Dynamic {
    return this.min(value);
  }
  lte(value: Dynamic): Dynamic {
    return this.max(value);
  }
  gt(value: Dynamic): Dynamic {
    return this._checked(checks.gt(value));
  }
  lt(value: Dynamic): Dynamic {
    return this._checked(checks.lt(value));
  }
  positive(): Dynamic {
    return this.gt(0);
  }
  negative(): Dynamic {
    return this.lt(0);
  }
  nonnegative(): Dynamic {
    return this.min(0);
  }
  nonpositive(): Dynamic {
    return this.max(0);
  }
  multipleOf(value: Dynamic): Dynamic {
    return this._checked(checks.multipleOf(value));
  }
}

export class ZodNumber extends Ordered {
  int(): ZodNumber {
    return this._checked(checks.asCheck({ check: "number_format", format: "safeint" }));
  }
  safe(): ZodNumber {
    return this.int();
  }
  step(value: Dynamic): ZodNumber {
    return this.multipleOf(value);
  }
  finite(): this {
    return this;
  }
  get isInt(): boolean {
    return limitsOf(this.def).isInt === true;
  }
  get format(): Dynamic {
    return limitsOf(this.def).format ?? null;
  }

  get minValue(): number {
    const limits = limitsOf(this.def);
    return Math.max(limits.minimum ?? -Infinity, limits.exclusiveMinimum ?? -Infinity);
  }

  get maxValue(): number {
    const limits = limitsOf(this.def);
    return Math.min(limits.maximum ?? Infinity, limits.exclusiveMaximum ?? Infinity);
  }
}

export class ZodBigInt extends Ordered {}
export class ZodDate extends Ordered {}
