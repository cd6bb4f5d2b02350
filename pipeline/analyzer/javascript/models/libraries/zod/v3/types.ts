// The schema classes of zod 3, with the `_def` layout that converters and servers read.
import { isUnknown } from "passport:host";
import { unmodelled, type Dynamic, type Fields } from "../../shared/values.ts";
import { chosenRelease, release } from "../../shared/versions.ts";
import { accepts, parseOrThrow, parseToResult, parseToStandardResult } from "../issues.ts";
import { parse } from "./parse.ts";

const chosen = chosenRelease("zod");
const arrayKeepsDescription = chosen < release(3, 24);
const subsetKeepsDescription = chosen >= release(3, 23);

export function messageOf(message: Dynamic): Dynamic {
  return typeof message === "object" ? message?.message : message;
}

export class ZodType {
  declare _def: Fields;

  constructor(def: Fields) {
    this._def = def;
  }

  get description(): Dynamic {
    return this._def.description;
  }

  get "~standard"(): Fields {
    return {
      version: 1,
      vendor: "zod",
      validate: (value: Dynamic) => parseToStandardResult(parse, this, value),
    };
  }

  /** A copy with some of its definition replaced. */
  _with(changes: Fields): Dynamic {
    return new (this.constructor as Dynamic)({ ...this._def, ...changes });
  }

  /** Some servers list a zod schema unconverted. What then goes on the wire is zod's private layout. */
  toJSON(): Dynamic {
    return unmodelled("a zod schema that is serialized as it is");
  }

  parse(value: Dynamic): Dynamic {
    return parseOrThrow(parse, this, value);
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
  async spa(value: Dynamic): Promise<Fields> {
    return this.safeParse(value);
  }
  isOptional(): boolean {
    return accepts(parse, this, undefined);
  }
  isNullable(): boolean {
    return accepts(parse, this, null);
  }

  describe(description: Dynamic): Dynamic {
    return new (this.constructor as Dynamic)({ ...this._def, description });
  }

  optional(): ZodOptional {
    return new ZodOptional({
      typeName: "ZodOptional",
      innerType: this,
      description: this._def.description,
    });
  }

  nullable(): ZodNullable {
    return new ZodNullable({
      typeName: "ZodNullable",
      innerType: this,
      description: this._def.description,
    });
  }

  default(value: Dynamic): ZodDefault {
    const defaultValue = asProducer(value);
    return new ZodDefault({
      typeName: "ZodDefault",
      innerType: this,
      defaultValue,
      description: this._def.description,
    });
  }

  catch(value: Dynamic): ZodCatch {
    const catchValue = asProducer(value);
    return new ZodCatch({
      typeName: "ZodCatch",
      innerType: this,
      catchValue,
      description: this._def.description,
    });
  }

  nullish(): ZodOptional {
    return this.nullable().optional();
  }
  array(): ZodArray {
    return ZodArray.create(this, arrayKeepsDescription ? this._def : undefined);
  }
  or(other: Dynamic): ZodUnion {
    return ZodUnion.create([this, other], this._def);
  }
  and(other: Dynamic): ZodIntersection {
    return ZodIntersection.create(this, other, this._def);
  }
  promise(): ZodPromise {
    return new ZodPromise({ typeName: "ZodPromise", type: this, description: this.description });
  }
  brand(): ZodBranded {
    return new ZodBranded({ typeName: "ZodBranded", type: this, description: this.description });
  }
  pipe(out: Dynamic): ZodPipeline {
    return new ZodPipeline({ typeName: "ZodPipeline", in: this, out });
  }
  readonly(): ZodReadonly {
    return new ZodReadonly({ typeName: "ZodReadonly", innerType: this });
  }
  transform(transform: Dynamic): ZodEffects {
    return ZodEffects.create(this, { type: "transform", transform }, this._def);
  }
  superRefine(refinement: Dynamic): ZodEffects {
    return ZodEffects.create(this, { type: "refinement", refinement });
  }
  refinement(test: Dynamic): ZodEffects {
    return this.refine(test);
  }

  refine(test: Dynamic): ZodEffects {
    return this.superRefine((value: Dynamic, context: Fields) => {
      const verdict = test(value);
      if (!verdict) context.addIssue({ code: "custom" });
      return verdict;
    });
  }
}

function asProducer(value: Dynamic): Dynamic {
  return !isUnknown(value) && typeof value === "function" ? value : () => value;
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
export class ZodMap extends ZodType {}
export class ZodPipeline extends ZodType {}

export class ZodFunction extends ZodType {
  args(): this {
    return this;
  }
  returns(): this {
    return this;
  }
  implement(body: Dynamic): Dynamic {
    return body;
  }
}

export class ZodArray extends ZodType {
  static create(type: Dynamic, params?: Dynamic): ZodArray {
    const description = params?.description;
    return new ZodArray({
      typeName: "ZodArray",
      type,
      minLength: null,
      maxLength: null,
      exactLength: null,
      description,
    });
  }

  get element(): Dynamic {
    return this._def.type;
  }
  min(value: Dynamic, message?: Dynamic): ZodArray {
    return this._with({ minLength: { value, message: messageOf(message) } });
  }
  max(value: Dynamic, message?: Dynamic): ZodArray {
    return this._with({ maxLength: { value, message: messageOf(message) } });
  }
  length(value: Dynamic, message?: Dynamic): ZodArray {
    return this._with({ exactLength: { value, message: messageOf(message) } });
  }
  nonempty(message?: Dynamic): ZodArray {
    return this.min(1, message);
  }
}

export class ZodSet extends ZodType {
  min(value: Dynamic): ZodSet {
    return this._with({ minSize: { value } });
  }
  max(value: Dynamic): ZodSet {
    return this._with({ maxSize: { value } });
  }
  size(value: Dynamic): ZodSet {
    return this.min(value).max(value);
  }
  nonempty(): ZodSet {
    return this.min(1);
  }
}

const noCatchall = new ZodNever({ typeName: "ZodNever" });

export class ZodObject extends ZodType {
  static create(shape: Dynamic, params?: Dynamic): ZodObject {
    const description = params?.description;
    return new ZodObject({
      typeName: "ZodObject",
      shape: () => shape,
      unknownKeys: "strip",
      catchall: noCatchall,
      description,
    });
  }

  get shape(): Dynamic {
    return this._def.shape();
  }

  _reshaped(shape: Dynamic): ZodObject {
    return this._with({ shape: () => shape });
  }

  /** Replaces each field by what `change` gives for it, and drops those for which it gives nothing. */
  _mapped(change: (field: Dynamic, key: string) => Dynamic): ZodObject {
    const fields = this.shape;
    if (isUnknown(fields)) return this._reshaped(fields);
    const shape: Fields = {};
    for (const key of Object.keys(fields)) {
      const field = change(fields[key], key);
      if (isUnknown(field) || field !== undefined) shape[key] = field;
    }
    return this._reshaped(shape);
  }

  strict(): ZodObject {
    return this._with({ unknownKeys: "strict" });
  }
  strip(): ZodObject {
    return this._with({ unknownKeys: "strip" });
  }
  passthrough(): ZodObject {
    return this._with({ unknownKeys: "passthrough" });
  }
  nonstrict(): ZodObject {
    return this.passthrough();
  }
  catchall(catchall: Dynamic): ZodObject {
    return this._with({ catchall });
  }
  extend(more: Dynamic): ZodObject {
    return this._reshaped({ ...this.shape, ...more });
  }
  augment(more: Dynamic): ZodObject {
    return this.extend(more);
  }
  setKey(key: string, field: Dynamic): ZodObject {
    return this.extend({ [key]: field });
  }
  keyof(): ZodEnum {
    return ZodEnum.create(Object.keys(this.shape));
  }
  omit(mask: Fields): ZodObject {
    return this._mapped((field, key) => (mask[key] ? undefined : field));
  }
  deepPartial(): ZodObject {
    return deeplyPartial(this);
  }

  merge(other: Dynamic): ZodObject {
    const shape = { ...this.shape, ...other._def.shape() };
    const { unknownKeys, catchall } = other._def;
    return new ZodObject({ typeName: "ZodObject", shape: () => shape, unknownKeys, catchall });
  }

  pick(mask: Fields): ZodObject {
    const fields = this.shape;
    const shape: Fields = {};
    for (const key of Object.keys(mask)) if (mask[key] && fields[key]) shape[key] = fields[key];
    return this._reshaped(shape);
  }

  partial(mask?: Fields): ZodObject {
    return this._mapped((field, key) => (mask && !mask[key] ? field : field.optional()));
  }

  required(mask?: Fields): ZodObject {
    return this._mapped((field, key) => (mask && !mask[key] ? field : withoutOptional(field)));
  }
}

function withoutOptional(schema: Dynamic): Dynamic {
  if (isUnknown(schema)) return schema;
  return schema instanceof ZodOptional ? withoutOptional(schema._def.innerType) : schema;
}

function deeplyPartial(schema: Dynamic): Dynamic {
  if (isUnknown(schema)) return schema;
  if (schema instanceof ZodObject)
    return schema._mapped((field) => ZodOptional.create(deeplyPartial(field)));
  if (schema instanceof ZodArray) return schema._with({ type: deeplyPartial(schema.element) });
  if (schema instanceof ZodOptional) return ZodOptional.create(deeplyPartial(schema.unwrap()));
  if (schema instanceof ZodNullable) return ZodNullable.create(deeplyPartial(schema.unwrap()));
  if (schema instanceof ZodTuple) return ZodTuple.create(schema.items.map(deeplyPartial));
  return schema;
}

export class ZodUnion extends ZodType {
  static create(options: Dynamic, params?: Dynamic): ZodUnion {
    return new ZodUnion({ typeName: "ZodUnion", options, description: params?.description });
  }

  get options(): Dynamic {
    return this._def.options;
  }
}

export class ZodDiscriminatedUnion extends ZodType {
  get options(): Dynamic {
    return this._def.options;
  }
  get discriminator(): Dynamic {
    return this._def.discriminator;
  }
}

export class ZodIntersection extends ZodType {
  static create(left: Dynamic, right: Dynamic, params?: Dynamic): ZodIntersection {
    return new ZodIntersection({
      typeName: "ZodIntersection",
      left,
      right,
      description: params?.description,
    });
  }
}

export class ZodTuple extends ZodType {
  static create(items: Dynamic, params?: Dynamic): ZodTuple {
    return new ZodTuple({
      typeName: "ZodTuple",
      items,
      rest: null,
      description: params?.description,
    });
  }

  get items(): Dynamic {
    return this._def.items;
  }
  rest(rest: Dynamic): ZodTuple {
    return this._with({ rest });
  }
}

export class ZodRecord extends ZodType {
  get keySchema(): Dynamic {
    return this._def.keyType;
  }
  get valueSchema(): Dynamic {
    return this._def.valueType;
  }
  get element(): Dynamic {
    return this._def.valueType;
  }
}

export class ZodLazy extends ZodType {
  get schema(): Dynamic {
    return this._def.getter();
  }
}

export class ZodLiteral extends ZodType {
  get value(): Dynamic {
    return this._def.value;
  }
}

export class ZodEnum extends ZodType {
  static create(values: Dynamic, params?: Dynamic): ZodEnum {
    return new ZodEnum({ typeName: "ZodEnum", values, description: params?.description });
  }

  get options(): Dynamic {
    return this._def.values;
  }
  get enum(): Fields {
    return Object.fromEntries(this._def.values.map((value: string) => [value, value]));
  }
  get Enum(): Fields {
    return this.enum;
  }
  get Values(): Fields {
    return this.enum;
  }

  extract(values: Dynamic, params?: Dynamic): ZodEnum {
    return ZodEnum.create(values, subsetKeepsDescription ? { ...this._def, ...params } : undefined);
  }

  exclude(values: Dynamic, params?: Dynamic): ZodEnum {
    return this.extract(
      this.options.filter((value: string) => !values.includes(value)),
      params,
    );
  }
}

export class ZodNativeEnum extends ZodType {
  get enum(): Dynamic {
    return this._def.values;
  }
}

export class ZodEffects extends ZodType {
  static create(schema: Dynamic, effect: Fields, params?: Dynamic): ZodEffects {
    return new ZodEffects({
      typeName: "ZodEffects",
      schema,
      effect,
      description: params?.description,
    });
  }

  innerType(): Dynamic {
    return this._def.schema;
  }
  sourceType(): Dynamic {
    return this._def.schema instanceof ZodEffects
      ? this._def.schema.sourceType()
      : this._def.schema;
  }
}

export class ZodOptional extends ZodType {
  static create(innerType: Dynamic, params?: Dynamic): ZodOptional {
    return new ZodOptional({
      typeName: "ZodOptional",
      innerType,
      description: params?.description,
    });
  }

  override isOptional(): boolean {
    return true;
  }
  unwrap(): Dynamic {
    return this._def.innerType;
  }
}

export class ZodNullable extends ZodType {
  static create(innerType: Dynamic, params?: Dynamic): ZodNullable {
    return new ZodNullable({
      typeName: "ZodNullable",
      innerType,
      description: params?.description,
    });
  }

  unwrap(): Dynamic {
    return this._def.innerType;
  }
}

export class ZodDefault extends ZodType {
  removeDefault(): Dynamic {
    return this._def.innerType;
  }
}

export class ZodCatch extends ZodType {
  removeCatch(): Dynamic {
    return this._def.innerType;
  }
}

export class ZodReadonly extends ZodType {
  unwrap(): Dynamic {
    return this._def.innerType;
  }
}

export class ZodBranded extends ZodType {
  unwrap(): Dynamic {
    return this._def.type;
  }
}

export class ZodPromise extends ZodType {
  unwrap(): Dynamic {
    return this._def.type;
  }
}
