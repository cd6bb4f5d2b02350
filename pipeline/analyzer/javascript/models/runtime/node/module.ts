import { createRequire as requireFrom } from "passport:host";

export function createRequire(path: string | URL): unknown {
  return requireFrom(`${path}`);
}

export function enableCompileCache(): void {}
