// The patterns that zod 4 publishes for its string formats.
import { unmodelled, type Dynamic, type Fields } from "../../shared/values.ts";
import { since } from "./edition.ts";

const HEX = "[0-9a-fA-F]";
const GROUP = `${HEX}{1,4}`;
const OCTET = "25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9][0-9]|[0-9]";
const MINUTE = "(?:[01]\\d|2[0-3]):[0-5]\\d";
const DAY =
  "(?:(?:\\d\\d[2468][048]|\\d\\d[13579][26]|\\d\\d0[48]|[02468][048]00|[13579][26]00)-02-29|\\d{4}-" +
  "(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\\d|30)|(?:02)-(?:0[1-9]|1\\d|2[0-8])))";
const HASH_BITS: Record<string, number> = {
  md5: 128,
  sha1: 160,
  sha256: 256,
  sha384: 384,
  sha512: 512,
};

export function escapeForPattern(text: string): string {
  return new RegExp(text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")).source;
}

/** The pattern of a `string_format` check, or undefined for a format that has none. */
export function patternOf(check: Fields): Dynamic {
  if (check.format === "base64")
    return "^$|^(?:[0-9a-zA-Z+/]{4})*(?:(?:[0-9a-zA-Z+/]{2}==)|(?:[0-9a-zA-Z+/]{3}=))?$";
  if (check.format === "base64url")
    return since(6) ? "^(?:[A-Za-z0-9_-]{4})*(?:[A-Za-z0-9_-]{2,3})?$" : "^[A-Za-z0-9_-]*$";
  if ("pattern" in check) return check.pattern?.source;
  switch (check.format) {
    case "url":
    case "jwt":
      return undefined;
    case "email":
      return since(6)
        ? "^(?:[A-Za-z0-9_'+\\-]+\\.)*[A-Za-z0-9_'+\\-]*[A-Za-z0-9_+-]@(?:[A-Za-z0-9][A-Za-z0-9\\-]*\\.)+[A-Za-z]{2,}$"
        : "^(?!\\.)(?!.*\\.\\.)([A-Za-z0-9_'+\\-\\.]*)[A-Za-z0-9_+-]@([A-Za-z0-9][A-Za-z0-9\\-]*\\.)+[A-Za-z]{2,}$";
    case "uuid":
      return uuid(check.version);
    case "guid":
      return `^(${HEX}{8}-${HEX}{4}-${HEX}{4}-${HEX}{4}-${HEX}{12})$`;
    case "date":
      return `^${DAY}$`;
    case "time":
      return `^${time(check.precision, false)}$`;
    case "datetime":
      return dateTime(check);
    case "duration":
      return "^P(?:(\\d+W)|(?!.*W)(?=\\d|T\\d)(\\d+Y)?(\\d+M)?(\\d+D)?(T(?=\\d)(\\d+H)?(\\d+M)?(\\d+([.,]\\d+)?S)?)?)$";
    case "starts_with":
      return `^${escapeForPattern(check.prefix)}.*`;
    case "ends_with":
      return `.*${escapeForPattern(check.suffix)}$`;
    case "includes":
      return (
        (check.position === undefined ? "" : `^.{${check.position}${since(5) ? "," : ""}}`) +
        escapeForPattern(check.includes)
      );
    default:
      return rarePattern(check);
  }
}

function rarePattern(check: Fields): Dynamic {
  switch (check.format) {
    case "lowercase":
      return "^[^A-Z]*$";
    case "uppercase":
      return "^[^a-z]*$";
    case "cuid":
      return since(4) ? "^[cC][0-9a-z]{6,}$" : "^[cC][^\\s-]{8,}$";
    case "cuid2":
      return "^[0-9a-z]+$";
    case "ulid":
      return since(5)
        ? "^[0-7][0-9A-HJKMNP-TV-Za-hjkmnp-tv-z]{25}$"
        : "^[0-9A-HJKMNP-TV-Za-hjkmnp-tv-z]{26}$";
    case "xid":
      return "^[0-9a-vA-V]{20}$";
    case "ksuid":
      return "^[A-Za-z0-9]{27}$";
    case "nanoid":
      return `^[a-zA-Z0-9_-]{${check.length ?? 21}}$`;
    case "hex":
      return `^${HEX}*$`;
    case "e164":
      return since(3) ? "^\\+[1-9]\\d{6,14}$" : "^\\+(?:[0-9]){6,14}[0-9]$";
    case "emoji":
      if (since(5) && !since(6)) return "^[\\p{Extended_Pictographic}\\p{Emoji_Component}]+$";
      return since(6)
        ? "^(?=[\\s\\S]*[\\p{Extended_Pictographic}\\p{Regional_Indicator}\\u20E3])[\\p{Extended_Pictographic}\\p{Emoji_Component}]+$"
        : "^(\\p{Extended_Pictographic}|\\p{Emoji_Component})+$";
    case "hostname":
      return "^(?=.{1,253}\\.?$)[a-zA-Z0-9](?:[a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?(?:\\.[a-zA-Z0-9](?:[-0-9a-zA-Z]{0,61}[0-9a-zA-Z])?)*\\.?$";
    case "ipv4":
      return `^(?:(?:${OCTET})\\.){3}(?:${OCTET})$`;
    case "cidrv4":
      return `^((${OCTET})\\.){3}(${OCTET})\\/([0-9]|[1-2][0-9]|3[0-2])$`;
    case "ipv6":
      return `^${ipv6(since(1, 12))}$`;
    case "cidrv6":
      return `^${ipv6(since(5))}\\/(12[0-8]|1[01][0-9]|[1-9]?[0-9])$`;
    default:
      return hash(check.format) ?? unmodelled(`the pattern of zod's ${check.format} format`);
  }
}

function uuid(version: string | undefined): string {
  const body = `${HEX}{8}-${HEX}{4}-${version ? version.slice(1) : "[1-8]"}${HEX}{3}-[89abAB]${HEX}{3}-${HEX}{12}`;
  if (version) return `^(${body})$`;
  return `^(${body}|00000000-0000-0000-0000-000000000000${since(1) ? "|ffffffff-ffff-ffff-ffff-ffffffffffff" : ""})$`;
}

function time(precision: Dynamic, needsSeconds: boolean): string {
  if (precision === -1) return MINUTE;
  if (precision === 0) return `${MINUTE}:[0-5]\\d`;
  if (typeof precision === "number") return `${MINUTE}:[0-5]\\d\\.\\d{${precision}}`;
  return needsSeconds ? `${MINUTE}:[0-5]\\d(?:\\.\\d+)?` : `${MINUTE}(?::[0-5]\\d(?:\\.\\d+)?)?`;
}

function dateTime(check: Fields): string {
  const offset = check.offset ? `|([+-]${since(0, 17) ? MINUTE : "\\d{2}:\\d{2}"})` : "";
  if (!since(5))
    return `^${DAY}T(?:${time(check.precision, false)}(?:Z${check.local ? "|" : ""}${offset}))$`;
  return `^${DAY}T(?:${time(check.precision, true)}(?:Z${offset})${check.local ? `|${time(check.precision, false)}` : ""})$`;
}

function ipv6(exact: boolean): string {
  if (!exact) return `((${GROUP}:){7}${GROUP}|::|(${GROUP})?::(${GROUP}:?){0,6})`;
  const split = [5, 4, 3, 2]
    .map((head) => `(${GROUP}:){1,${head}}(:${GROUP}){1,${7 - head}}`)
    .join("|");
  return `((${GROUP}:){7}${GROUP}|(${GROUP}:){1,7}:|(${GROUP}:){1,6}:${GROUP}|${split}|${GROUP}:((:${GROUP}){1,6})|:((:${GROUP}){1,7}|:))`;
}

function hash(format: string): string | undefined {
  const [algorithm, encoding] = format.split("_");
  const bits = HASH_BITS[algorithm];
  if (bits === undefined) return undefined;
  if (encoding === "hex") return `^${HEX}{${bits / 4}}$`;
  const length = Math.ceil(bits / 6);
  return encoding === "base64"
    ? `^[A-Za-z0-9+/]{${length}}${"=".repeat((4 - (length % 4)) % 4)}$`
    : `^[A-Za-z0-9_-]{${length}}$`;
}
