// The `z` namespace of `zod/mini`: functions in place of methods.
import type { Dynamic } from "../../shared/values.ts";
import * as classic from "./api.ts";
import { flavours } from "./edition.ts";

export * from "./api.ts";
export { gte as minimum, lte as maximum } from "./checks.ts";

/** Loading this module says nothing: a bundled SDK imports it only to wrap shapes and convert them. */
function marking(make: (...given: Dynamic[]) => Dynamic): Dynamic {
  return (...given: Dynamic[]) => {
    flavours.mini = true;
    return make(...given);
  };
}

export const string = marking(classic.string);
export const optional = marking(classic.optional);
const enumeration = marking(classic.enum);
export { enumeration as enum };

export function extend(schema: Dynamic, more: Dynamic): Dynamic {
  return schema.extend(more);
}
export function pick(schema: Dynamic, mask: Dynamic): Dynamic {
  return schema.pick(mask);
}
export function omit(schema: Dynamic, mask: Dynamic): Dynamic {
  return schema.omit(mask);
}
export function partial(schema: Dynamic, mask?: Dynamic): Dynamic {
  return schema.partial(mask);
}
export function required(schema: Dynamic, mask?: Dynamic): Dynamic {
  return schema.required(mask);
}
export function catchall(schema: Dynamic, others: Dynamic): Dynamic {
  return schema.catchall(others);
}
