// The package's own files can be read. The rest of the machine is fresh: it holds what the program wrote,
// the user's home and working folders, and whatever the user names in the configuration.
import {
  causeOf,
  isUnknown,
  listFolder,
  mayFail,
  hasRunProgram,
  mayHaveFiles,
  noteCall,
  partOf,
  synchronized,
  unknownText,
  readFile as packageFile,
  sketchOf,
  unknown,
  userFile,
} from "passport:host";
import type { Callback, Dynamic } from "../types.ts";
import { Buffer } from "./buffer.ts";
import { join, resolve } from "./path.ts";
import { standardOutput } from "./stdio.ts";

const written = synchronized(new Map<string, Dynamic>());
const FOLDER = Symbol("folder");

function isInPackage(path: string): boolean {
  const parent = path.slice(0, path.lastIndexOf("/"));
  return parent !== "" && (listFolder(parent) !== undefined || isInPackage(parent));
}

function isThere(path: string): boolean {
  const text = packageFile(path);
  return isUnknown(text) || text !== undefined || listFolder(path) !== undefined;
}

function locate(path: Dynamic): string {
  return isUnknown(path) ? path : resolve(`${path}`.replace("file://", ""));
}

/** A file's text, FOLDER, undefined if there is nothing, or an unknown. */
function entryAt(given: Dynamic): Dynamic {
  const path = locate(given);
  const sketch = sketchOf(path);
  if (mayHaveFiles() && (isUnknown(path) || !isThere(path)))
    return unknown("machine_state", "depends on a file");
  if (written.has(sketch)) return written.get(sketch);
  if (!isUnknown(path)) {
    const text = packageFile(path);
    if (isUnknown(text) || text !== undefined) return text;
    if (listFolder(path) !== undefined) return FOLDER;
    return isInPackage(path) ? userFile(path) : unknown("machine_state", `depends on ${path}`);
  }
  if (causeOf(path) !== "machine_state")
    return unknown(causeOf(path) ?? "configuration", "depends on a file that the user names");
  if (/^\ufffd[/.]*$/.test(sketch)) return FOLDER;
  if (hasRunProgram()) return unknown("machine_state", "another program may write the file");
  return userFile(sketch);
}

function looked(path: Dynamic): Dynamic {
  return noteCall("fs.readFile", entryAt(path), path);
}

function remember(path: Dynamic, entry: Dynamic): void {
  if (!mayHaveFiles()) written.set(sketchOf(locate(path)), entry);
}

function existing(path: Dynamic): Dynamic {
  const entry = looked(path);
  if (isUnknown(entry) || entry !== undefined) return mayFail(entry);
  const call = unknownText("error", `there is no file ${sketchOf(`${path}`)}`);
  throw Object.assign(new Error(`ENOENT: no such file or directory, ${call} '${path}'`), {
    code: "ENOENT",
  });
}

class Stats {
  declare _entry: Dynamic;
  declare name?: string;
  declare parentPath?: string;

  constructor(entry: Dynamic) {
    this._entry = entry;
  }

  isDirectory(): boolean {
    return isUnknown(this._entry) ? !this._entry : this._entry === FOLDER;
  }
  isFile(): boolean {
    return !this.isDirectory();
  }
  isSymbolicLink(): boolean {
    return false;
  }
  get size(): number {
    return Number(unknown("unmodelled_feature", "the size of a file is not modelled"));
  }
  get mode(): number {
    return Number(unknown("machine_state", "depends on a file's permissions"));
  }
  get mtimeMs(): number {
    return Date.now();
  }
  get mtime(): Date {
    return new Date();
  }
}

export function existsSync(path: Dynamic): boolean {
  const entry = looked(path);
  return isUnknown(entry) ? !entry : entry !== undefined;
}

export function readFileSync(path: Dynamic, options?: Dynamic): Dynamic {
  const entry =
    path === 0 ? unknown("run_time_input", "comes from standard input") : existing(path);
  return typeof options === "string" || options?.encoding ? entry : Buffer.from(entry);
}

export function statSync(path: Dynamic, options?: Dynamic): Stats | undefined {
  return options?.throwIfNoEntry === false && !existsSync(path)
    ? undefined
    : new Stats(existing(path));
}

export function readdirSync(given: Dynamic, options?: Dynamic): Dynamic[] {
  const path = locate(given);
  const entry = existing(path);
  if (isUnknown(entry)) return entry;
  const names = isUnknown(path) ? [] : (listFolder(path) ?? []);
  return names.flatMap((name) => {
    const stats = Object.assign(new Stats(entryAt(join(path, name))), {
      name,
      parentPath: path,
      path,
    });
    const below =
      options?.recursive && stats.isDirectory() ? readdirSync(join(path, name), options) : [];
    return options?.withFileTypes
      ? [stats, ...below]
      : [name, ...below.map((inner) => join(name, inner))];
  });
}

export function realpathSync(path: Dynamic): string {
  existing(path);
  return locate(path);
}
realpathSync.native = realpathSync;

export function accessSync(path: Dynamic): void {
  existing(path);
}

export function writeFileSync(path: Dynamic, contents: Dynamic): void {
  noteCall("fs.writeFile", null, path, contents);
  mayFail(unknown("machine_state", "depends on whether a file can be written"));
  remember(path, `${contents}`);
}

export function chmodSync(path: Dynamic): void {
  noteCall("fs.chmod", null, path);
  mayFail(unknown("machine_state", "depends on a file's permissions"));
}

export function mkdirSync(path: Dynamic): void {
  noteCall("fs.mkdir", null, path);
  remember(path, FOLDER);
}

export function copyFileSync(from: Dynamic, to: Dynamic): void {
  const entry = looked(from);
  noteCall("fs.writeFile", null, to, entry);
  remember(to, entry);
}

export function renameSync(from: Dynamic, to: Dynamic): void {
  unlinkSync(from);
  copyFileSync(from, to);
}

export function writeSync(descriptor: number, text: Dynamic): void {
  if (descriptor === 1) standardOutput.write(text);
}

export function appendFileSync(path: Dynamic, contents: Dynamic): void {
  noteCall("fs.writeFile", null, path, contents);
}

export function unlinkSync(path: Dynamic): void {
  noteCall("fs.unlink", null, path);
}

function promising(action: Callback): Callback {
  return async (...values) => {
    await null;
    return action(...values);
  };
}

function calling(action: Callback): Callback {
  return (...values) => {
    const done = values.pop();
    promising(action)(...values).then((result: unknown) => done(null, result), done);
  };
}

export const constants = { F_OK: 0, R_OK: 4, W_OK: 2, X_OK: 1 };
export { statSync as lstatSync, unlinkSync as rmSync };
export const [readFile, writeFile, readdir, stat, access, mkdir, realpath] = [
  readFileSync,
  writeFileSync,
  readdirSync,
  statSync,
  accessSync,
  mkdirSync,
  realpathSync,
].map(calling);

export const promises: Dynamic = partOf({ constants }, "fs.promises");
const actions = {
  readFile: readFileSync,
  writeFile: writeFileSync,
  readdir: readdirSync,
  stat: statSync,
  lstat: statSync,
  access: accessSync,
  mkdir: mkdirSync,
  realpath: realpathSync,
  rename: renameSync,
  copyFile: copyFileSync,
  appendFile: appendFileSync,
  chmod: chmodSync,
  unlink: unlinkSync,
  rm: unlinkSync,
};
for (const [name, action] of Object.entries(actions)) promises[name] = promising(action);
