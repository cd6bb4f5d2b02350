// The types of zod 3 that carry a list of checks.
import type { Dynamic, Fields } from "../../shared/values.ts";
import { messageOf, ZodType } from "./types.ts";

class Checked extends ZodType {
  _addCheck(check: Fields): Dynamic {
    const def = this._def;
    return new (this.constructor as Dynamic)({ ...def, checks: [...def.checks, check] });
  }

  _has(kind: string): boolean {
    return this._def.checks.some((check: Fields) => check.kind === kind);
  }

  _bound(kind: "min" | "max"): Dynamic {
    const bounds = this._def.checks
      .filter((check: Fields) => check.kind === kind)
      .map((check: Fields) => check.value);
    if (bounds.length === 0) return null;
    return kind === "min" ? Math.max(...bounds) : Math.min(...bounds);
  }
}

export class ZodString extends Checked {
  static create(params?: Dynamic): ZodString {
    return new ZodString({
      typeName: "ZodString",
      checks: [],
      coerce: params?.coerce ?? false,
      description: params?.description,
    });
  }

  override isOptional(): boolean {
    return this._def.coerce && super.isOptional();
  }

  _format(kind: string, options?: Dynamic): ZodString {
    return this._addCheck(
      typeof options === "object" ? { kind, ...options } : { kind, message: options },
    );
  }

  min(value: Dynamic, message?: Dynamic): ZodString {
    return this._addCheck({ kind: "min", value, message: messageOf(message) });
  }
  max(value: Dynamic, message?: Dynamic): ZodString {
    return this._addCheck({ kind: "max", value, message: messageOf(message) });
  }
  length(value: Dynamic, message?: Dynamic): ZodString {
    return this._addCheck({ kind: "length", value, message: messageOf(message) });
  }
  regex(regex: Dynamic, message?: Dynamic): ZodString {
    return this._addCheck({ kind: "regex", regex, message: messageOf(message) });
  }
  includes(value: Dynamic, message?: Dynamic): ZodString {
    return this._addCheck({ kind: "includes", value, message: messageOf(message) });
  }
  startsWith(value: Dynamic, message?: Dynamic): ZodString {
    return this._addCheck({ kind: "startsWith", value, message: messageOf(message) });
  }
  endsWith(value: Dynamic, message?: Dynamic): ZodString {
    return this._addCheck({ kind: "endsWith", value, message: messageOf(message) });
  }
  nonempty(message?: Dynamic): ZodString {
    return this.min(1, message);
  }
  email(options?: Dynamic): ZodString {
    return this._format("email", options);
  }
  url(options?: Dynamic): ZodString {
    return this._format("url", options);
  }
  emoji(options?: Dynamic): ZodString {
    return this._format("emoji", options);
  }
  uuid(options?: Dynamic): ZodString {
    return this._format("uuid", options);
  }
  nanoid(options?: Dynamic): ZodString {
    return this._format("nanoid", options);
  }
  cuid(options?: Dynamic): ZodString {
    return this._format("cuid", options);
  }
  cuid2(options?: Dynamic): ZodString {
    return this._format("cuid2", options);
  }
  ulid(options?: Dynamic): ZodString {
    return this._format("ulid", options);
  }
  base64(options?: Dynamic): ZodString {
    return this._format("base64", options);
  }
  base64url(options?: Dynamic): ZodString {
    return this._format("base64url", options);
  }
  jwt(options?: Dynamic): ZodString {
    return this._format("jwt", options);
  }
  ip(options?: Dynamic): ZodString {
    return this._format("ip", options);
  }
  cidr(options?: Dynamic): ZodString {
    return this._format("cidr", options);
  }
  datetime(options?: Dynamic): ZodString {
    return this._format("datetime", options);
  }
  date(options?: Dynamic): ZodString {
    return this._format("date", options);
  }
  time(options?: Dynamic): ZodString {
    return this._format("time", options);
  }
  duration(options?: Dynamic): ZodString {
    return this._format("duration", options);
  }
  trim(): ZodString {
    return this._addCheck({ kind: "trim" });
  }
  toLowerCase(): ZodString {
    return this._addCheck({ kind: "toLowerCase" });
  }
  toUpperCase(): ZodString {
    return this._addCheck({ kind: "toUpperCase" });
  }
  get minLength(): Dynamic {
    return this._bound("min");
  }
  get maxLength(): Dynamic {
    return this._bound("max");
  }
  get isEmail(): boolean {
    return this._has("email");
  }
  get isURL(): boolean {
    return this._has("url");
  }
  get isUUID(): boolean {
    return this._has("uuid");
  }
  get isDatetime(): boolean {
    return this._has("datetime");
  }
  get isDate(): boolean {
    return this._has("date");
  }
}

class Ordered extends Checked {
  _limit(kind: string, value: Dynamic, inclusive: boolean, message: Dynamic): Dynamic {
    return this._addCheck({ kind, value, inclusive, message: messageOf(message) });
  }

  min(value: Dynamic, message?: Dynamic): Dynamic {
    return this._limit("min", value, true, message);
  }
  max(value: Dynamic, message?: Dynamic): Dynamic {
    return this._limit("max", value, true, message);
  }
  gte(value: Dynamic, message?: Dynamic): Dynamic {
    return this._limit("min", value, true, message);
  }
  lte(value: Dynamic, message?: Dynamic): Dynamic {
    return this._limit("max", value, true, message);
  }
  gt(value: Dynamic, message?: Dynamic): Dynamic {
    return this._limit("min", value, false, message);
  }
  lt(value: Dynamic, message?: Dynamic): Dynamic {
    return this._limit("max", value, false, message);
  }
  positive(message?: Dynamic): Dynamic {
    return this._limit("min", 0, false, message);
  }
  negative(message?: Dynamic): Dynamic {
    return this._limit("max", 0, false, message);
  }
  nonnegative(message?: Dynamic): Dynamic {
    return this._limit("min", 0, true, message);
  }
  nonpositive(message?: Dynamic): Dynamic {
    return this._limit("max", 0, true, message);
  }
  multipleOf(value: Dynamic, message?: Dynamic): Dynamic {
    return this._addCheck({ kind: "multipleOf", value, message: messageOf(message) });
  }
  get minValue(): Dynamic {
    return this._bound("min");
  }
  get maxValue(): Dynamic {
    return this._bound("max");
  }
}

export class ZodNumber extends Ordered {
  static create(params?: Dynamic): ZodNumber {
    return new ZodNumber({
      typeName: "ZodNumber",
      checks: [],
      coerce: params?.coerce ?? false,
      description: params?.description,
    });
  }

  int(message?: Dynamic): ZodNumber {
    return this._addCheck({ kind: "int", message: messageOf(message) });
  }
  finite(): ZodNumber {
    return this._addCheck({ kind: "finite" });
  }
  safe(): ZodNumber {
    return this.min(Number.MIN_SAFE_INTEGER).max(Number.MAX_SAFE_INTEGER);
  }
  step(value: Dynamic, message?: Dynamic): ZodNumber {
    return this.multipleOf(value, message);
  }
  get isInt(): boolean {
    return this._has("int");
  }
}

export class ZodBigInt extends Ordered {}

export class ZodDate extends Checked {
  min(date: Dynamic): ZodDate {
    return this._addCheck({ kind: "min", value: date.getTime() });
  }
  max(date: Dynamic): ZodDate {
    return this._addCheck({ kind: "max", value: date.getTime() });
  }
}
