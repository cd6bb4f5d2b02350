// POSIX paths. One with an unknown part keeps its known parts, as written.
import { isUnknown, sketchOf } from "passport:host";

export const sep = "/";
export const delimiter = ":";

export function isAbsolute(path: string): boolean {
  return path.startsWith("/");
}

export function normalize(path: string): string {
  if (isUnknown(path)) return path;
  const parts: string[] = [];
  for (const part of path.split("/")) {
    if (part === ".." && parts.length > 0 && parts.at(-1) !== "..") parts.pop();
    else if (part !== "" && part !== "." && !(part === ".." && isAbsolute(path))) parts.push(part);
  }
  const trailing = parts.length > 0 && path.endsWith("/") ? "/" : "";
  return (isAbsolute(path) ? "/" : "") + parts.join("/") + trailing || ".";
}

export function join(...parts: string[]): string {
  return normalize(parts.filter((part) => isUnknown(part) || part !== "").join("/"));
}

export function resolve(...parts: string[]): string {
  let path = process.cwd();
  for (const part of parts) path = isUnknown(part) || isAbsolute(part) ? part : `${path}/${part}`;
  return isUnknown(path) ? path : normalize(path).replace(/(.)\/$/, "$1");
}

export function dirname(path: string): string {
  if (isUnknown(path)) return `${path}/..`;
  const end = path.replace(/\/+$/, "").lastIndexOf("/");
  return end > 0 ? path.slice(0, end) : isAbsolute(path) ? "/" : ".";
}

export function basename(path: string, ending = ""): string {
  const name = sketchOf(path).replace(/\/+$/, "").split("/").at(-1) ?? "";
  if (isUnknown(path) && name.includes("\ufffd")) return path.replace("/", "");
  return ending !== "" && name.endsWith(ending) ? name.slice(0, -ending.length) : name;
}

export function extname(path: string): string {
  const name = basename(path);
  const dot = name.lastIndexOf(".");
  return dot > 0 ? name.slice(dot) : "";
}

export function relative(from: string, to: string): string {
  const [start, end] = [resolve(from).split("/"), resolve(to).split("/")];
  const shared = start.findIndex((part, position) => part !== end[position]);
  const common = shared < 0 ? start.length : shared;
  return [...start.slice(common).map(() => ".."), ...end.slice(common)].join("/");
}

export function parse(path: string): Record<string, string> {
  const ext = extname(path);
  return {
    root: isAbsolute(path) ? "/" : "",
    dir: dirname(path),
    base: basename(path),
    ext,
    name: basename(path, ext),
  };
}

export const posix = {
  sep,
  delimiter,
  isAbsolute,
  normalize,
  join,
  resolve,
  dirname,
  basename,
  extname,
  relative,
  parse,
};
