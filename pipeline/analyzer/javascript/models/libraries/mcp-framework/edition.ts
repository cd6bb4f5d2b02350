import { chosenRelease, release } from "../shared/versions.ts";

const chosen = chosenRelease("mcp-framework");

/** The first release of 0.2 that was seen to have a behaviour. */
export function since(patch: number): boolean {
  return chosen >= release(0, 2, patch);
}
