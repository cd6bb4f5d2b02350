import { isUnknown } from "passport:host";
import { distinct, unmodelled, type Dynamic, type Fields } from "../shared/values.ts";
import { chosenRelease, release } from "../shared/versions.ts";
import { constrain, type Context } from "./context.ts";

const OCTET = "(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9][0-9]|[0-9])";

// From 3.24 on the library's alphabet lacks W and w, so it escapes those too.
const ESCAPED =
  chosenRelease("zod-to-json-schema") >= release(3, 24) ? /[^A-VX-Za-vx-z0-9]/g : /[^A-Za-z0-9]/g;

const PATTERNS: Record<string, string> = {
  cuid: "^[cC][^\\s-]{8,}$",
  cuid2: "^[0-9a-z]+$",
  ulid: "^[0-9A-HJKMNP-TV-Z]{26}$",
  nanoid: "^[a-zA-Z0-9_-]{21}$",
  emoji: "^(\\p{Extended_Pictographic}|\\p{Emoji_Component})+$",
  jwt: "^[A-Za-z0-9-_]+\\.[A-Za-z0-9-_]+\\.[A-Za-z0-9-_]*$",
  base64url: "^([0-9a-zA-Z-_]{4})*(([0-9a-zA-Z-_]{2}(==)?)|([0-9a-zA-Z-_]{3}(=)?))?$",
};

const FORMATS: Record<string, string> = {
  url: "uri",
  uuid: "uuid",
  datetime: "date-time",
  date: "date",
  time: "time",
  duration: "duration",
};

export function stringSchema(def: Fields, context: Context): Fields {
  const json: Fields = { type: "string" };
  for (const check of def.checks ?? []) applyStringCheck(json, check, context);
  return json;
}

function applyStringCheck(json: Fields, check: Fields, context: Context): void {
  const { kind, value } = check;
  if (kind === "min" || kind === "max" || kind === "length") {
    if (kind !== "max")
      constrain(
        json,
        "minLength",
        "minLength" in json ? Math.max(json.minLength, value) : value,
        check,
        context,
      );
    if (kind !== "min")
      constrain(
        json,
        "maxLength",
        "maxLength" in json ? Math.min(json.maxLength, value) : value,
        check,
        context,
      );
    return;
  }
  for (const format of formatsOf(check, context.options))
    accumulate(json, "format", "anyOf", format, check, context);
  for (const pattern of patternsOf(check, context.options))
    accumulate(json, "pattern", "allOf", pattern, check, context);
  if (kind === "base64" && context.options.base64Strategy === "contentEncoding:base64") {
    constrain(json, "contentEncoding", "base64", check, context);
  }
}

function formatsOf(check: Fields, options: Fields): string[] {
  switch (check.kind) {
    case "email":
      return options.emailStrategy === "pattern:zod"
        ? []
        : [options.emailStrategy.slice("format:".length)];
    case "ip":
      return check.version ? [`ip${check.version}`] : ["ipv4", "ipv6"];
    case "base64":
      return options.base64Strategy === "format:binary" ? ["binary"] : [];
    default:
      return check.kind in FORMATS ? [FORMATS[check.kind]] : [];
  }
}

function patternsOf(check: Fields, options: Fields): Dynamic[] {
  switch (check.kind) {
    case "regex":
      return [
        options.applyRegexFlags && check.regex.flags
          ? unmodelled("applyRegexFlags")
          : check.regex.source,
      ];
    case "startsWith":
      return [`^${literalPattern(check.value, options)}`];
    case "endsWith":
      return [`${literalPattern(check.value, options)}$`];
    case "includes":
      return [literalPattern(check.value, options)];
    case "cidr":
      return [
        check.version === "v4"
          ? `^(?:${OCTET}\\.){3}${OCTET}\\/(3[0-2]|[12]?[0-9])$`
          : unmodelled("the IPv6 range pattern"),
      ];
    case "email":
    case "base64":
      return options[`${check.kind}Strategy`] === "pattern:zod"
        ? [unmodelled("the pattern:zod strategy")]
        : [];
    default:
      return check.kind in PATTERNS ? [PATTERNS[check.kind]] : [];
  }
}

function literalPattern(text: string, options: Fields): string {
  return new RegExp(options.patternStrategy === "escape" ? text.replace(ESCAPED, "\\$&") : text)
    .source;
}

/** A first value is a plain keyword. With a second, all of them move under `listKeyword`. */
function accumulate(
  json: Fields,
  keyword: string,
  listKeyword: string,
  value: Dynamic,
  check: Fields,
  context: Context,
): void {
  if (keyword in json) {
    const first: Fields = {};
    constrain(first, keyword, json[keyword], { message: json.errorMessage?.[keyword] }, context);
    json[listKeyword] = [first];
    delete json[keyword];
    if (json.errorMessage) delete json.errorMessage[keyword];
    if (json.errorMessage && Object.keys(json.errorMessage).length === 0) delete json.errorMessage;
  }
  const target: Fields = listKeyword in json ? {} : json;
  constrain(target, keyword, value, check, context);
  if (target !== json) json[listKeyword].push(target);
}

export function numberSchema(json: Fields, def: Fields, context: Context): Fields {
  for (const check of def.checks ?? []) {
    if (check.kind === "int") constrain(json, "type", "integer", check, context);
    else if (check.kind === "min") bound(json, "minimum", "exclusiveMinimum", check, context);
    else if (check.kind === "max") bound(json, "maximum", "exclusiveMaximum", check, context);
    else if (check.kind === "multipleOf")
      constrain(json, "multipleOf", check.value, check, context);
  }
  return json;
}

function bound(
  json: Fields,
  inclusive: string,
  exclusive: string,
  check: Fields,
  context: Context,
): void {
  const asFlag = context.options.target !== "jsonSchema7";
  if (!check.inclusive && asFlag) json[exclusive] = true;
  constrain(json, check.inclusive || asFlag ? inclusive : exclusive, check.value, check, context);
}

export function dateSchema(def: Fields, strategy: Dynamic, context: Context): Fields {
  if (Array.isArray(strategy))
    return { anyOf: strategy.map((each) => dateSchema(def, each, context)) };
  if (strategy !== "integer")
    return { type: "string", format: strategy === "format:date" ? "date" : "date-time" };
  const json: Fields = { type: "integer", format: "unix-time" };
  if (context.options.target === "openApi3") return json;
  for (const check of def.checks)
    constrain(json, check.kind === "min" ? "minimum" : "maximum", check.value, check, context);
  return json;
}

export function literalSchema(value: Dynamic, context: Context): Fields {
  if (isUnknown(value)) return { type: value, const: value };
  const type = typeof value === "bigint" ? "integer" : typeof value;
  if (!["string", "number", "boolean", "integer"].includes(type))
    return { type: Array.isArray(value) ? "array" : "object" };
  return context.options.target === "openApi3" ? { type, enum: [value] } : { type, const: value };
}

/** A numeric TypeScript enum also maps numbers back to names. Those entries are not values. */
export function nativeEnumSchema(members: Dynamic): Fields {
  if (isUnknown(members)) return { type: members, enum: members };
  const values = Object.values(members).filter(
    (value: Dynamic) => typeof members[value] !== "number",
  );
  const types = distinct(values.map((value) => typeof value));
  if (types.length !== 1) return { type: ["string", "number"], enum: values };
  return { type: types[0] === "string" ? "string" : "number", enum: values };
}
