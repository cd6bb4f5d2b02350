// Addresses as far as start-up code takes them apart, and `file:` addresses of the package's own files.
import {
  causeOf,
  derivedFrom,
  isUnknown,
  sketchOf,
  unknown,
  unknownOf,
  unknownText,
} from "passport:host";
import type { Dynamic } from "../types.ts";

const PARTS =
  /^([a-z][a-z0-9+.-]*:)(?:\/\/(?:([^:@/]*)(?::([^@/]*))?@)?(\[[^\]]*\]|[^/?#:]*)(?::(\d+))?)?([^?#]*)(\?[^#]*)?(#.*)?$/i;
const DEFAULT_PORTS: Record<string, string> = {
  "http:": "80",
  "https:": "443",
  "ws:": "80",
  "wss:": "443",
  "ftp:": "21",
};
const NO_QUERIES = "query strings are not modelled";

export const URLSearchParams: Dynamic = unknownOf(
  "URLSearchParams",
  "unmodelled_feature",
  NO_QUERIES,
);

/** A part that needs no escapes, or an unknown. */
function plain(part: string): string {
  return /^[\w!$%&()*+,./:;=?@#[\]~-]*$/.test(part)
    ? part
    : unknownText("unmodelled_feature", "escapes in an address are not modelled");
}

function startingWith(sign: string, part: string): string {
  return part === "" || part === sign ? "" : plain(part.startsWith(sign) ? part : sign + part);
}

function withoutDots(path: string): string {
  const kept: string[] = [];
  for (const segment of path
    .replace(/^\//, "")
    .replace(/(^|\/)\.\.?$/, "$&/")
    .split("/")) {
    if (segment === "..") kept.pop();
    else if (segment !== ".") kept.push(segment);
  }
  return `/${kept.join("/")}`;
}

/** Of an address that is not known, the base is what tells most. */
function withBase(text: string, base?: string | URL): string {
  if (!isUnknown(text) || base === undefined || sketchOf(text).includes("://")) return text;
  return derivedFrom(unknownText(causeOf(text)!, "an address is not known"), `${base}`, text);
}

export class URL {
  #parts: Record<string, string> = {};

  constructor(address: string | URL, base?: string | URL) {
    const text = withBase(`${address}`.trim(), base);
    const parts =
      PARTS.exec(text) ?? (base === undefined ? null : PARTS.exec(relativeTo(new URL(base), text)));
    if (!isUnknown(parts) && parts === null) throw new TypeError("Invalid URL");
    const [
      ,
      protocol,
      username = "",
      password = "",
      hostname = "",
      port = "",
      pathname,
      search = "",
      hash = "",
    ] = parts as Dynamic;
    const given = { protocol, username, password, hostname, port, pathname, search, hash };
    if (isUnknown(parts)) this.#parts = given;
    else Object.assign(this, given);
  }

  static canParse(address: string, base?: string): boolean {
    return PARTS.test(`${address}`) || PARTS.test(`${base}`);
  }

  #set(name: string, value: unknown, tidy: (text: string) => string): void {
    const text = `${value}`;
    this.#parts[name] = isUnknown(text) ? text : tidy(text);
  }

  get protocol(): string {
    return this.#parts.protocol;
  }
  set protocol(value: string) {
    this.#set("protocol", value, (text) => text.toLowerCase().replace(/:?$/, ":"));
  }
  get username(): string {
    return this.#parts.username;
  }
  set username(value: string) {
    this.#set("username", value, plain);
  }
  get password(): string {
    return this.#parts.password;
  }
  set password(value: string) {
    this.#set("password", value, plain);
  }
  get hostname(): string {
    return this.#parts.hostname;
  }
  set hostname(value: string) {
    this.#set("hostname", value, (text) =>
      plain(this.protocol in DEFAULT_PORTS ? text.toLowerCase() : text),
    );
  }
  get port(): string {
    return this.#parts.port;
  }
  set port(value: string) {
    this.#set("port", value, (text) => (text === DEFAULT_PORTS[this.protocol] ? "" : text));
  }
  get search(): string {
    return this.#parts.search;
  }
  set search(value: string) {
    this.#set("search", value, (text) => startingWith("?", text));
  }
  get hash(): string {
    return this.#parts.hash;
  }
  set hash(value: string) {
    this.#set("hash", value, (text) => startingWith("#", text));
  }
  get pathname(): string {
    return this.#parts.pathname;
  }

  // The package's own files keep their names, so that they can be found again.
  set pathname(value: string) {
    const isFile = this.protocol === "file:";
    const hasFolders =
      isFile || this.protocol in DEFAULT_PORTS || (this.hostname !== "" && value !== "");
    this.#set("pathname", value, (text) =>
      isFile ? withoutDots(text) : hasFolders ? plain(withoutDots(text)) : text,
    );
  }

  get host(): string {
    return this.port ? `${this.hostname}:${this.port}` : this.hostname;
  }
  set host(value: string) {
    [this.hostname, this.port = this.port] = value.split(":");
  }
  get origin(): string {
    return isUnknown(this.protocol) || this.protocol in DEFAULT_PORTS
      ? `${this.protocol}//${this.host}`
      : "null";
  }

  get searchParams(): Dynamic {
    const change = (...given: unknown[]): void => {
      this.search = derivedFrom(unknown("unmodelled_feature", NO_QUERIES), this.search, given);
    };
    return Object.setPrototypeOf(
      {
        append: change,
        set: change,
        delete: change,
        sort: change,
        toString: () => `${URLSearchParams}`,
      },
      URLSearchParams,
    );
  }

  get href(): string {
    return `${root(this)}${this.pathname}${this.search}${this.hash}`;
  }
  set href(value: string) {
    this.#parts = new URL(value).#parts;
  }

  toString(): string {
    return this.href;
  }
  toJSON(): string {
    return this.href;
  }
}

/** Everything before the path. */
function root(address: URL): string {
  const user = address.username
    ? `${address.username}${address.password ? `:${address.password}` : ""}@`
    : "";
  return (
    address.protocol +
    (address.host || address.protocol === "file:" ? `//${user}${address.host}` : "")
  );
}

function relativeTo(base: URL, path: string): string {
  if (path.startsWith("//")) return base.protocol + path;
  if (path.startsWith("/")) return root(base) + path;
  if (path.startsWith("?")) return root(base) + base.pathname + path;
  if (path === "" || path.startsWith("#")) return root(base) + base.pathname + base.search + path;
  return root(base) + base.pathname.replace(/[^/]*$/, "") + path;
}

export function fileURLToPath(address: string | URL): string {
  return `${address}`.replace("file://", "");
}

export function pathToFileURL(path: string): URL {
  return new URL(`file://${path}`);
}
