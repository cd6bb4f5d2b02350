// The parts that a server's page is built of.
/* global element */
/* exported serverAddress, addressOn, expandable, linkedExpandable, shortList, names, withCode, muted, bullets, textOf */

const MOST_NAMES = 4;
const MOST_CHARACTERS_OF_NAMES = 90;

/**
 * @param {string} purl
 * @param {Record<string, string>} fields
 */
function serverAddress(purl, fields = {}) {
  return `#${new URLSearchParams({ server: purl, ...fields })}`;
}

/**
 * The address of a place on this page.
 * @param {ServerPage} page
 * @param {Record<string, string>} place
 */
function addressOn({ server, release }, place = {}) {
  const isLatest = release.version === server.latest;
  return serverAddress(server.purl, isLatest ? place : { version: release.version, ...place });
}

/**
 * A section whose content is built when it is first opened, so long pages and recursive schemas cost nothing.
 * @param {string} className
 * @param {Child[]} summary
 * @param {() => Child[]} content
 */
function expandable(className, summary, content, open = false) {
  const details = element("details", { className, open }, element("summary", {}, ...summary));
  const fill = () => details.append(element("div", {}, ...content()));
  if (open) fill();
  else details.addEventListener("toggle", fill, { once: true });
  return details;
}

/**
 * A card that the address names while it is open, so that a reload or a copied link reopens it.
 * @param {ServerPage} page
 * @param {"tool" | "release"} key
 * @param {string} value
 * @param {Child[]} summary
 * @param {() => Child[]} content
 */
function linkedExpandable(page, key, value, summary, content) {
  const href = addressOn(page, { [key]: value });
  const isNamed = page.state.get(key) === value;
  const ownLink = element("p", {}, element("a", { href }, `Link to this ${key}`));
  const details = expandable(`card ${key}`, summary, () => [...content(), ownLink], isNamed);
  if (isNamed && !details.querySelector(".target")) details.classList.add("target");
  details.firstElementChild?.addEventListener("click", () => {
    const isInAddress = new URLSearchParams(location.hash.slice(1)).get(key) === value;
    if (!details.open) history.replaceState(null, "", href);
    else if (isInAddress) history.replaceState(null, "", addressOn(page));
  });
  return details;
}

/**
 * Puts more in the place of what was clicked, and keeps the keyboard's focus there.
 * @param {HTMLElement} place
 * @param {HTMLElement[]} more
 */
function reveal(place, more) {
  place.replaceWith(...more);
  more[0].tabIndex = -1;
  more[0].focus({ preventScroll: true });
}

/**
 * The first items, and a button for the rest.
 * @template T
 * @param {T[]} items
 * @param {number} most
 * @param {(item: T) => HTMLElement} render
 */
function shortList(items, most, render) {
  const list = element("div", {}, ...items.slice(0, most).map(render));
  const more = element("button", {}, `Show all ${items.length.toLocaleString("en")}`);
  more.onclick = () => reveal(more, items.slice(most).map(render));
  if (items.length > most) list.append(more);
  return list;
}

/**
 * `a, b, c and 7 more`, each name as code. "7 more" shows the rest, if `all` has them.
 * @param {string[]} all
 * @returns {Child[]}
 */
function names(all, total = all.length) {
  const fitting = all.slice(0, MOST_NAMES).filter((_, at) => {
    return at === 0 || all.slice(0, at + 1).join("").length <= MOST_CHARACTERS_OF_NAMES;
  });
  /** @param {string[]} some */
  const listed = (some) => some.flatMap((name, at) => [at > 0 && ", ", element("code", {}, name)]);
  if (fitting.length === total) return listed(all);
  const rest = `${total - fitting.length} more`;
  if (all.length < total) return [...listed(fitting), ` and ${rest}`];
  const more = element("button", { className: "inline" }, rest);
  const start = element("span", {}, ...listed(fitting), " and ", more);
  more.onclick = () => reveal(start, [element("span", {}, ...listed(all))]);
  return [start];
}

/**
 * A message of the analyzer, whose backticks mark code.
 * @param {string} message
 */
function withCode(message) {
  return message.split(/`([^`]+)`/).map((part, at) => (at % 2 ? element("code", {}, part) : part));
}

/** @param {Child[]} text */
function muted(...text) {
  return element("p", { className: "muted" }, ...text);
}

/** @param {(Child[] | false | null)[]} items */
function bullets(items) {
  const shown = items.flatMap((item) => (item ? [element("li", {}, ...item)] : []));
  return shown.length > 0 && element("ul", {}, ...shown);
}

/**
 * A value of a definition as text, whatever a package put there.
 * @param {unknown} value
 */
function textOf(value) {
  return typeof value === "string" ? value : value == null ? "" : JSON.stringify(value);
}
