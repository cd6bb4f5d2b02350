import { version } from "passport:host";

/** A number that orders releases, so that a model compares with `release(1, 23)` once, at load. */
export function release(major: number, minor = 0, patch = 0): number {
  return (major * 1000 + minor) * 1000 + patch;
}

export function chosenRelease(packageName: string): number {
  const [major, minor, patch] = version(packageName)
    .split(".")
    .map((part) => parseInt(part, 10));
  return release(major, minor, patch);
}
