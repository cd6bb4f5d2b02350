import { chosenRelease, release } from "../../shared/versions.ts";

const chosen = chosenRelease("@modelcontextprotocol/sdk");

export function since(minor: number, patch = 0): boolean {
  return chosen >= release(1, minor, patch);
}
