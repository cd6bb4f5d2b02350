import { unmodelled, type Dynamic, type Fields } from "../shared/values.ts";

const ESCAPES: Record<string, string> = {
  n: "\n",
  t: "\t",
  r: "\r",
  v: "\v",
  b: "\b",
  f: "\f",
  0: "\0",
};

function unescape(text: string): string {
  return text.replace(
    /\\(?:([ntrvbf0])|x([\da-fA-F]{2})|u\{([\da-fA-F]{1,6})\}|u([\da-fA-F]{4}))/g,
    (_match, letter, ...codes) =>
      letter
        ? ESCAPES[letter]
        : String.fromCodePoint(parseInt(codes[0] ?? codes[1] ?? codes[2], 16)),
  );
}

function withoutIndent(text: string): string {
  const lines = text.split("\n");
  const indents = lines.map((line) => line.search(/\S/)).filter((indent) => indent > 0);
  if (indents.length === 0) return text;
  const least = Math.min(...indents);
  return lines
    .map((line) => (line[0] === " " || line[0] === "\t" ? line.slice(least) : line))
    .join("\n");
}

function dedentWith(options: Fields): Dynamic {
  const dedent = (strings: Dynamic, ...values: Dynamic[]): string => {
    if (options.alignValues) return unmodelled("dedent's alignValues");
    const isTemplate = Array.isArray(strings);
    const escapes = options.escapeSpecialCharacters ?? isTemplate;
    const pieces: string[] = isTemplate ? (strings as Dynamic).raw : [strings];
    const joined = pieces
      .map(
        (piece, index) =>
          (escapes ? piece.replace(/\\\n[ \t]*|\\([`${])/g, "$1") : piece) +
          (index < values.length ? values[index] : ""),
      )
      .join("");
    const text =
      options.trimWhitespace === false ? withoutIndent(joined) : withoutIndent(joined).trim();
    return escapes ? unescape(text) : text;
  };
  return Object.assign(dedent, {
    withOptions: (more: Fields) => dedentWith({ ...options, ...more }),
  });
}

const dedent = dedentWith({});

export default dedent;
