// The schema classes of zod 4, with the `_zod.def` layout that converters and servers read.
import { isUnknown } from "passport:host";
import { isKnown, unmodelled, type Dynamic, type Fields } from "../../shared/values.ts";
import { accepts, parseOrThrow, parseToResult, parseToStandardResult } from "../issues.ts";
import * as checks from "./checks.ts";
import { flavours, since } from "./edition.ts";
import { Internals } from "./internals.ts";
import { toJSONSchema } from "./json-schema.ts";
import { parse } from "./parse.ts";
import { globalRegistry } from "./registry.ts";
import { enumValues } from "./traits.ts";

/** In earlier releases a check after `.describe()` loses the description. */
const checksKeepMetadata = since(3);

export class ZodType {
  declare _zod: Internals;

  constructor(def: Fields, parent?: ZodType, meta?: Dynamic) {
    this._zod = new Internals(def, parent, meta);
  }

  get def(): Fields {
    return this._zod.def;
  }
  get _def(): Fields {
    return this._zod.def;
  }
  get type(): string {
    return this._zod.def.type;
  }

  get description(): Dynamic {
    const description = globalRegistry.get(this)?.description;
    return flavours.mini && description !== undefined
      ? unmodelled("`description` beside zod/mini")
      : description;
  }

  get "~standard"(): Fields {
    const converter = (io: string) => (options?: Fields) =>
      toJSONSchema(this, { ...options?.libraryOptions, target: options?.target, io });
    return {
      version: 1,
      vendor: "zod",
      validate: (value: Dynamic) => parseToStandardResult(parse, this, value),
      jsonSchema: since(2) ? { input: converter("input"), output: converter("output") } : undefined,
    };
  }

  /** A copy with some of its definition replaced. It has no metadata. */
  _with(changes: Fields): Dynamic {
    return new (this.constructor as Dynamic)({ ...this._zod.def, ...changes });
  }

  _checked(check: Dynamic): Dynamic {
    const def = this._zod.def;
    const all = def.checks === undefined ? [check] : [...def.checks, check];
    return new (this.constructor as Dynamic)(
      { ...def, checks: all },
      checksKeepMetadata ? this : undefined,
    );
  }

  check(...given: Dynamic[]): Dynamic {
    const added = given.map((check) => (typeof check === "function" ? checks.check(check) : check));
    const def = { ...this.def, checks: [...(this.def.checks ?? []), ...added] };
    const metas = def.checks
      .map((check: Dynamic) => check._zod.def.meta)
      .filter((meta: Dynamic) => meta !== undefined);
    const meta = metas.length > 0 ? Object.assign({}, ...metas) : undefined;
    return new (this.constructor as Dynamic)(def, checksKeepMetadata ? this : undefined, meta);
  }

  clone(def?: Fields): Dynamic {
    return new (this.constructor as Dynamic)(def ?? this.def, def ? undefined : this);
  }
  describe(description: Dynamic): Dynamic {
    return new (this.constructor as Dynamic)(this._zod.def, this, { description });
  }

  meta(...given: Dynamic[]): Dynamic {
    return given.length === 0
      ? globalRegistry.get(this)
      : new (this.constructor as Dynamic)(this._zod.def, this, given[0]);
  }

  register(registry: Dynamic, meta: Dynamic): this {
    registry.add(this, meta);
    return this;
  }

  /** Some servers list a zod schema unconverted. What then goes on the wire is zod's private layout. */
  toJSON(): Dynamic {
    return unmodelled("a zod schema that is serialized as it is");
  }

  parse(value: Dynamic): Dynamic {
    return parseOrThrow(parse, this, value);
  }
  decode(value: Dynamic): Dynamic {
    return this.parse(value);
  }
  safeParse(value: Dynamic): Fields {
    return parseToResult(parse, this, value);
  }
  async parseAsync(value: Dynamic): Promise<Dynamic> {
    return this.parse(value);
  }
  async safeParseAsync(value: Dynamic): Promise<Fields> {
    return this.safeParse(value);
  }
  isOptional(): boolean {
    return accepts(parse, this, undefined);
  }
  isNullable(): boolean {
    return accepts(parse, this, null);
  }
  toJSONSchema(options?: Fields): Dynamic {
    return toJSONSchema(this, options);
  }
  with(...given: Dynamic[]): Dynamic {
    return this.check(...given);
  }
  apply(change: Dynamic, ...rest: Dynamic[]): Dynamic {
    return change(this, ...rest);
  }
  brand(): this {
    return this;
  }
  refine(test: Dynamic): Dynamic {
    return this._checked(checks.refine(test));
  }
  superRefine(refinement: Dynamic): Dynamic {
    return this._checked(checks.superRefine(refinement));
  }
  overwrite(change: Dynamic): Dynamic {
    return this._checked(checks.overwrite(change));
  }
  optional(): ZodOptional {
    return new ZodOptional({ type: "optional", innerType: this });
  }
  exactOptional(): ZodOptional {
    return this.optional();
  }
  nullable(): ZodNullable {
    return new ZodNullable({ type: "nullable", innerType: this });
  }
  nullish(): ZodOptional {
    return this.nullable().optional();
  }
  nonoptional(): ZodNonOptional {
    return new ZodNonOptional({ type: "nonoptional", innerType: this });
  }
  readonly(): ZodReadonly {
    return new ZodReadonly({ type: "readonly", innerType: this });
  }
  array(): ZodArray {
    return new ZodArray({ type: "array", element: this });
  }
  or(other: Dynamic): ZodUnion {
    return new ZodUnion({ type: "union", options: [this, other] });
  }
  and(other: Dynamic): ZodIntersection {
    return new ZodIntersection({ type: "intersection", left: this, right: other });
  }
  pipe(out: Dynamic): ZodPipe {
    return new ZodPipe({ type: "pipe", in: this, out });
  }
  transform(transform: Dynamic): ZodPipe {
    return this.pipe(new ZodTransform({ type: "transform", transform }));
  }
  default(value: Dynamic): ZodDefault {
    return new ZodDefault(defaulting("default", this, value));
  }
  prefault(value: Dynamic): ZodPrefault {
    return new ZodPrefault(defaulting("prefault", this, value));
  }

  catch(value: Dynamic): ZodCatch {
    return new ZodCatch({
      type: "catch",
      innerType: this,
      catchValue: isKnown(value, "function") ? value : () => value,
    });
  }
}

function defaulting(type: string, innerType: ZodType, value: Dynamic): Fields {
  if (!isKnown(value, "function")) return { type, innerType, defaultValue: value };
  return {
    type,
    innerType,
    get defaultValue(): Dynamic {
      return value();
    },
  };
}

export class Sized extends ZodType {
  min(size: Dynamic): Dynamic {
    return this._checked(checks.minLength(size));
  }
  max(size: Dynamic): Dynamic {
    return this._checked(checks.maxLength(size));
  }
  length(size: Dynamic): Dynamic {
    return this._checked(checks.length(size));
  }
  nonempty(): Dynamic {
    return this.min(1);
  }
}

export class ZodBoolean extends ZodType {}
export class ZodSymbol extends ZodType {}
export class ZodUndefined extends ZodType {}
export class ZodNull extends ZodType {}
export class ZodAny extends ZodType {}
export class ZodUnknown extends ZodType {}
export class ZodNever extends ZodType {}
export class ZodVoid extends ZodType {}
export class ZodNaN extends ZodType {}
export class ZodCustom extends ZodType {}
export class ZodTransform extends ZodType {}
export class ZodIntersection extends ZodType {}
export class ZodTemplateLiteral extends ZodType {}
export class ZodMap extends Sized {}
export class ZodSet extends Sized {}

export class ZodFunction extends ZodType {
  implement(body: Dynamic): Dynamic {
    return body;
  }
}

export class ZodFile extends Sized {
  mime(types: Dynamic): ZodFile {
    return this._checked(checks.mime(types));
  }
}

export class ZodArray extends Sized {
  get element(): Dynamic {
    return this.def.element;
  }
  unwrap(): Dynamic {
    return this.def.element;
  }
}

/** Reads a field only when it is asked for: a getter in a shape may name a schema that is not yet defined. */
function copyFields(
  target: Fields,
  source: Fields,
  keys: string[],
  change?: (field: Dynamic, key: string) => Dynamic,
): Fields {
  for (const key of keys) {
    const read = (): Dynamic => (change ? change(source[key], key) : source[key]);
    if (isUnknown(key) || !isKnown(Object.getOwnPropertyDescriptor(source, key)?.get, "function")) {
      if (isUnknown(key) || !(key in target)) target[key] = read();
      else
        Object.defineProperty(target, key, {
          value: read(),
          enumerable: true,
          configurable: true,
          writable: true,
        });
    } else {
      let field: Dynamic;
      Object.defineProperty(target, key, {
        get: () => (field ??= read()),
        enumerable: true,
        configurable: true,
      });
    }
  }
  return target;
}

export function shapeFrom(...shapes: Dynamic[]): Dynamic {
  const [unknownShape] = shapes.filter(isUnknown);
  if (shapes.length === 1 && isUnknown(unknownShape)) return unknownShape;
  if (isUnknown(unknownShape)) return Object.assign({}, ...shapes);
  return shapes.reduce((all, shape) => copyFields(all, shape, Object.keys(shape)), {});
}

export class ZodObject extends ZodType {
  get shape(): Dynamic {
    return this._zod.def.shape;
  }

  _derived(
    keep: (key: string) => boolean,
    change?: (field: Dynamic, key: string) => Dynamic,
  ): ZodObject {
    const shape = this.shape;
    return this._with({
      shape: isUnknown(shape)
        ? shape
        : copyFields({}, shape, Object.keys(shape).filter(keep), change),
      checks: [],
    });
  }

  catchall(catchall: Dynamic): ZodObject {
    return this._with({ catchall });
  }
  passthrough(): ZodObject {
    return this.catchall(new ZodUnknown({ type: "unknown" }));
  }
  loose(): ZodObject {
    return this.passthrough();
  }
  strict(): ZodObject {
    return this.catchall(new ZodNever({ type: "never" }));
  }
  strip(): ZodObject {
    return this.catchall(undefined);
  }
  extend(more: Dynamic): ZodObject {
    return this._with({ shape: shapeFrom(this.shape, more) });
  }
  safeExtend(more: Dynamic): ZodObject {
    return this.extend(more);
  }
  merge(other: Dynamic): ZodObject {
    return this.extend(other.shape).catchall(other._zod.def.catchall);
  }
  keyof(): ZodEnum {
    return enumOf(Object.keys(this.shape));
  }
  omit(mask: Fields): ZodObject {
    return this._derived((key) => !mask[key]);
  }
  partial(mask?: Fields): ZodObject {
    return this._derived(
      () => true,
      (field, key) => (mask && !mask[key] ? field : field.optional()),
    );
  }
  exactPartial(mask?: Fields): ZodObject {
    return this.partial(mask);
  }
  required(mask?: Fields): ZodObject {
    return this._derived(
      () => true,
      (field, key) => (mask && !mask[key] ? field : field.nonoptional()),
    );
  }

  pick(mask: Fields): ZodObject {
    return this._with({
      shape: copyFields(
        {},
        this.shape,
        Object.keys(mask).filter((key) => mask[key]),
      ),
      checks: [],
    });
  }
}

export class ZodUnion extends ZodType {
  get options(): Dynamic {
    return this.def.options;
  }
}

export class ZodDiscriminatedUnion extends ZodUnion {}

export class ZodTuple extends ZodType {
  rest(rest: Dynamic): ZodTuple {
    return this._with({ rest });
  }
}

export class ZodRecord extends ZodType {
  get keyType(): Dynamic {
    return this.def.keyType;
  }
  get valueType(): Dynamic {
    return this.def.valueType;
  }
}

export function enumOf(values: Dynamic): ZodEnum {
  const isList = !isUnknown(values) && Array.isArray(values);
  return new ZodEnum({
    type: "enum",
    entries: isList ? Object.fromEntries(values.map((value: Dynamic) => [value, value])) : values,
  });
}

export class ZodEnum extends ZodType {
  get enum(): Dynamic {
    return this.def.entries;
  }
  get options(): Dynamic {
    return enumValues(this.def.entries);
  }
  extract(keys: string[]): ZodEnum {
    return enumOf(Object.fromEntries(keys.map((key) => [key, this.enum[key]])));
  }
  exclude(keys: string[]): ZodEnum {
    return this.extract(Object.keys(this.enum).filter((key) => !keys.includes(key)));
  }
}

export class ZodLiteral extends ZodType {
  get value(): Dynamic {
    return this.def.values[0];
  }
  get values(): Set<Dynamic> {
    return new Set(this.def.values);
  }
}

export class ZodPipe extends ZodType {
  get in(): Dynamic {
    return this.def.in;
  }
  get out(): Dynamic {
    return this.def.out;
  }
}

export class ZodLazy extends ZodType {
  unwrap(): Dynamic {
    return this.def.getter();
  }
}

class Wrapper extends ZodType {
  unwrap(): Dynamic {
    return this.def.innerType;
  }
}

export class ZodOptional extends Wrapper {}
export class ZodNullable extends Wrapper {}
export class ZodNonOptional extends Wrapper {}
export class ZodReadonly extends Wrapper {}
export class ZodPrefault extends Wrapper {}
export class ZodPromise extends Wrapper {}

export class ZodDefault extends Wrapper {
  removeDefault(): Dynamic {
    return this.unwrap();
  }
}

export class ZodCatch extends Wrapper {
  removeCatch(): Dynamic {
    return this.unwrap();
  }
}
