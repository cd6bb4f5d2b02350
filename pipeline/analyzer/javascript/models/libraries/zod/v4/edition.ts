import { chosenRelease, release } from "../../shared/versions.ts";

// The `zod/v4` subpath of zod 3.25 behaves as 4.0.0 does.
const chosen = Math.max(chosenRelease("zod"), release(4));

export function since(minor: number, patch = 0): boolean {
  return chosen >= release(4, minor, patch);
}

/** Set once `zod/mini` has made a field. Both flavours share their classes here. */
export const flavours = { mini: false };
