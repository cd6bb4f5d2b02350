// The checks of zod 4, as `.check()` takes them.
import { isKnown, type Dynamic, type Fields } from "../../shared/values.ts";

export interface Check {
  _zod: { def: Fields };
}

export function asCheck(def: Fields): Check {
  return { _zod: { def } };
}

/** A `params` argument is an error message or an object of options. */
export function optionsOf(params: Dynamic): Dynamic {
  return isKnown(params, "object") ? params : undefined;
}

export function formatCheck(format: string, params?: Dynamic): Check {
  return asCheck({ ...optionsOf(params), check: "string_format", format });
}

export function minLength(minimum: Dynamic): Check {
  return asCheck({ check: "min_length", minimum });
}
export function maxLength(maximum: Dynamic): Check {
  return asCheck({ check: "max_length", maximum });
}
export function length(exact: Dynamic): Check {
  return asCheck({ check: "length_equals", length: exact });
}
export function minSize(minimum: Dynamic): Check {
  return asCheck({ check: "min_size", minimum });
}
export function maxSize(maximum: Dynamic): Check {
  return asCheck({ check: "max_size", maximum });
}
export function gt(value: Dynamic): Check {
  return asCheck({ check: "greater_than", value, inclusive: false });
}
export function gte(value: Dynamic): Check {
  return asCheck({ check: "greater_than", value, inclusive: true });
}
export function lt(value: Dynamic): Check {
  return asCheck({ check: "less_than", value, inclusive: false });
}
export function lte(value: Dynamic): Check {
  return asCheck({ check: "less_than", value, inclusive: true });
}
export function positive(): Check {
  return gt(0);
}
export function negative(): Check {
  return lt(0);
}
export function nonnegative(): Check {
  return gte(0);
}
export function nonpositive(): Check {
  return lte(0);
}
export function multipleOf(value: Dynamic): Check {
  return asCheck({ check: "multiple_of", value });
}
export function mime(types: Dynamic): Check {
  return asCheck({ check: "mime_type", mime: Array.isArray(types) ? types : [types] });
}
export function regex(pattern: Dynamic): Check {
  return formatCheck("regex", { pattern });
}
export function startsWith(prefix: Dynamic): Check {
  return formatCheck("starts_with", { prefix });
}
export function endsWith(suffix: Dynamic): Check {
  return formatCheck("ends_with", { suffix });
}
export function includes(text: Dynamic, params?: Dynamic): Check {
  return formatCheck("includes", { ...optionsOf(params), includes: text });
}
export function lowercase(): Check {
  return formatCheck("lowercase");
}
export function uppercase(): Check {
  return formatCheck("uppercase");
}
export function overwrite(tx: Dynamic): Check {
  return asCheck({ check: "overwrite", tx });
}
export function trim(): Check {
  return overwrite((text: string) => text.trim());
}
export function toLowerCase(): Check {
  return overwrite((text: string) => text.toLowerCase());
}
export function toUpperCase(): Check {
  return overwrite((text: string) => text.toUpperCase());
}
export function normalize(form?: string): Check {
  return overwrite((text: string) => text.normalize(form));
}
export function refine(fn: Dynamic): Check {
  return asCheck({ check: "custom", fn });
}
export function check(inspect: Dynamic): Check {
  return asCheck({ check: "custom", inspect });
}
export function superRefine(refinement: Dynamic): Check {
  return check((context: Fields) => refinement(context.value, context));
}
export function describe(description: Dynamic): Check {
  return asCheck({ check: "describe", meta: { description } });
}
export function meta(fields: Dynamic): Check {
  return asCheck({ check: "meta", meta: fields });
}
