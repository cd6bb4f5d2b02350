// Loading pieces of data, and building elements. Text from a package only ever becomes a text node.
/* exported receive, load, hashed, element, badge, link, plural */

/** @type {Map<string, (data: unknown) => void>} */
const awaited = new Map();
/** @type {Map<string, Promise<unknown>>} */
const pieces = new Map();
const INVISIBLE =
  /((?![\t\n\r]|\ufe0e|\ufe0f)[\p{Cc}\p{Default_Ignorable_Code_Point}\u2028\u2029])/u;

/**
 * Each piece of data calls this.
 * @param {string} name
 * @param {string} json
 */
function receive(name, json) {
  awaited.get(name)?.(JSON.parse(json));
}

/**
 * @template T
 * @param {string} name
 * @returns {Promise<T>}
 */
function load(name) {
  if (!pieces.has(name)) {
    const piece = new Promise((resolve, reject) => {
      awaited.set(name, resolve);
      const script = document.createElement("script");
      script.src = `data/${name}.js?${document.body.dataset.version}`;
      script.onerror = () => {
        pieces.delete(name);
        reject(new Error("It is not in this catalog, or could not be loaded."));
      };
      document.head.append(script);
    });
    pieces.set(name, piece);
  }
  return /** @type {Promise<T>} */ (pieces.get(name));
}

/**
 * FNV-1a, which names the pieces.
 * @param {string} text
 */
function hashed(text) {
  let hash = 0xcbf29ce484222325n;
  for (const byte of new TextEncoder().encode(text))
    hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return hash.toString(16).padStart(16, "0");
}

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * Invisible characters in a string are shown by their code.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children) {
    if (typeof child !== "string") node.append(child || "");
    else child.split(INVISIBLE).forEach((part, at) => node.append(at % 2 ? codeOf(part) : part));
  }
  return node;
}

/** @param {string} character */
function codeOf(character) {
  return element(
    "mark",
    {},
    `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`,
  );
}

/** @param {string} word It gives the colour, and the text unless there is another. */
function badge(word, text = word.replaceAll("_", " ")) {
  return element("span", { className: `badge ${word}` }, text);
}

/**
 * A link, if the address is a web page's.
 * @param {string | null} address
 * @param {string} label
 */
function link(address, label) {
  return address && /^https?:\/\//i.test(address)
    ? element("a", { href: address, rel: "nofollow ugc" }, label)
    : null;
}

/**
 * @param {number} number
 * @param {string} noun
 */
function plural(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}
