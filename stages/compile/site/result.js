// One package in the list of results.
/* global load, element, badge, plural */
/* exported resultFor */

/**
 * @typedef {object} Row
 * @property {string} name
 * @property {string} purl
 * @property {string} version
 * @property {string} status
 * @property {string} description
 * @property {number} tools How many it lists by default.
 * @property {number} switched How many more a setting turns on.
 * @property {boolean} withdrawn
 * @property {string | null} grade
 * @property {string[]} effects These four hold values of the filters.
 * @property {string[]} findings
 * @property {string[]} advisories
 * @property {string} starts
 */

/** @type {Record<string, string>} */
const EFFECT_PHRASES = {
  network: "use the network",
  process: "start programs",
  file_read: "read files",
  file_write: "write files",
  environment: "read variables",
  sql: "run SQL",
  code: "run text as code",
};

/**
 * @param {Meta} meta
 * @param {number} id
 */
async function resultFor({ rowsPerPiece }, id) {
  /** @type {[Row, boolean][]} */
  const rows = await load(`rows/${Math.floor(id / rowsPerPiece)}`);
  const [row, hasPage] = rows[id % rowsPerPiece];
  const href = `#${new URLSearchParams({ server: row.purl })}`;
  return element(
    "li",
    { className: "card" },
    hasPage ? element("a", { href }, row.name) : element("strong", {}, row.name),
    badge(row.status),
    ...alarmsOf(row).map((alarm) => element("span", { className: "badge high" }, alarm)),
    element("p", {}, row.description),
    element("p", { className: "muted" }, briefFacts(row).join(" · ")),
    element("p", { className: "muted" }, effectsSentence(row.effects)),
  );
}

/** @param {Row} row */
function alarmsOf({ advisories, findings, starts, withdrawn }) {
  const alarms = {
    malware: advisories.includes("malware"),
    advisory: advisories.includes("any") && !advisories.includes("malware"),
    "high finding": findings.includes("high"),
    "does not start": starts === "no",
    withdrawn,
  };
  return Object.entries(alarms).flatMap(([alarm, applies]) => (applies ? [alarm] : []));
}

/** @param {Row} row */
function briefFacts({ purl, version, status, tools, switched, grade }) {
  const facts = [purl.slice("pkg:".length, purl.indexOf("/")), version];
  if (tools || switched) {
    const more = switched ? `, and ${switched} more with other settings` : "";
    facts.push(`${plural(tools, "tool")}${status === "partial" ? " found" : ""}${more}`);
  }
  if (grade) facts.push(`descriptions graded ${grade}`);
  return facts;
}

/** @param {string[]} effects */
function effectsSentence(effects) {
  if (effects.includes("none")) return "It has no effects.";
  const phrases = Object.keys(EFFECT_PHRASES)
    .filter((kind) => effects.includes(kind))
    .map((kind) => EFFECT_PHRASES[kind]);
  if (!phrases.length) return "";
  const doubt = effects.includes("unknown") ? ", and maybe more" : "";
  return `It can ${phrases.join(", ")}${doubt}.`;
}
