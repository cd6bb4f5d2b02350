import { unmodelled, type Dynamic, type Fields } from "../../shared/values.ts";
import { finiteValues, isOptional } from "./traits.ts";

/** A schema's `_zod`. What zod derives there is unknown if it is not modelled, since absent would read as "no". */
export class Internals {
  declare def: Fields;
  declare parent: Dynamic;
  /** The schema's entry in the global registry. */
  declare meta: Dynamic;

  constructor(def: Fields, parent: Dynamic, meta: Dynamic) {
    this.def = def;
    this.parent = parent;
    this.meta = meta;
  }

  /** Releases disagree on its value around defaults and pipes. */
  get optin(): Dynamic {
    const { type, innerType } = this.def;
    if (type === "optional" && !isOptional(innerType, "input")) return "optional";
    const isRequired = type !== "pipe" && type !== "catch" && !isOptional({ _zod: this }, "input");
    return isRequired ? undefined : unmodelled("`_zod.optin` here");
  }

  get optout(): Dynamic {
    return isOptional({ _zod: this }, "output") ? "optional" : undefined;
  }

  get values(): Dynamic {
    return this.def.type === "enum" || this.def.type === "literal"
      ? new Set(finiteValues({ _zod: this }))
      : unmodelled("`_zod.values` here");
  }

  get bag(): Dynamic {
    return unmodelled("`_zod.bag`");
  }
  get traits(): Dynamic {
    return unmodelled("`_zod.traits`");
  }
  get pattern(): Dynamic {
    return unmodelled("the pattern that zod derives for a schema");
  }
  get propValues(): Dynamic {
    return unmodelled("`_zod.propValues`");
  }
}
