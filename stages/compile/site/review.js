// What speaks for or against a release: advisories, findings, its grade and its clones.
/* global load, hashed, element, badge, plural, serverAddress, addressOn, shortList, names, withCode, muted, bullets */
/* exported advisoryList, gravestFirst, findingCard, findingList, gradeCard, clonesOf, cloneList */

const FINDINGS_SHOWN = 3;
const DEDUCTIONS_SHOWN = 4;
const SEVERITIES = ["critical", "high", "medium", "low"];

/**
 * @param {Release} release
 * @returns {Child[]}
 */
function advisoryList({ risks }) {
  /** @param {Advisory} advisory */
  const card = ({ text, severity }) => element("div", { className: "card" }, text, badge(severity));
  return [
    muted("An advisory is a published report of a flaw in this package."),
    shortList(risks.advisories ?? [], FINDINGS_SHOWN, card),
  ];
}

/**
 * @param {ServerPage} page
 * @param {string} tool
 */
function toolLink(page, tool) {
  const name = element("code", {}, tool);
  const isListed = page.tools.some((it) => it.name === tool);
  return isListed ? element("a", { href: addressOn(page, { tool }) }, name) : name;
}

/**
 * @param {ServerPage} page
 * @param {Finding} finding
 */
function sourceFindingCard(page, { server, tool, rule, severity, message, calls }) {
  const origin = tool === null ? "start-up" : server === null ? toolLink(page, tool) : tool;
  return element(
    "div",
    { className: "card" },
    element("strong", {}, rule[0].toUpperCase() + rule.slice(1).replaceAll("_", " ")),
    " in ",
    origin,
    server !== null && ` of ${server}`,
    badge(severity),
    element("p", {}, ...withCode(message)),
    muted(calls),
  );
}

/**
 * @param {ServerPage} page
 * @param {Poisoning} poisoning
 */
function poisoningCard(page, { rule, severity, message, kind, name, path, evidence }) {
  return element(
    "div",
    { className: "card" },
    element("strong", {}, message),
    " in ",
    kind === "tool" ? toolLink(page, name) : `${kind} ${name}`,
    badge(severity),
    element("blockquote", { className: "text" }, evidence),
    muted(`${rule} ${path}`),
  );
}

/**
 * @param {ServerPage} page
 * @param {Finding | Poisoning} finding
 */
function findingCard(page, finding) {
  return "calls" in finding ? sourceFindingCard(page, finding) : poisoningCard(page, finding);
}

/** @param {(Finding | Poisoning)[]} findings */
function gravestFirst(findings) {
  return findings.toSorted(
    (a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity),
  );
}

/**
 * Those in the source and those in the descriptions, the gravest first.
 * @param {ServerPage} page
 * @returns {Child[]}
 */
function findingList(page) {
  const all = [...page.release.risks.findings, ...(page.release.card?.poisoning ?? [])];
  return [
    muted("A finding is a lead to read, not a proof."),
    shortList(gravestFirst(all), FINDINGS_SHOWN, (finding) => findingCard(page, finding)),
  ];
}

/** @param {Deduction} deduction */
function deductionLine({ rule, title, fix, points, tools, examples }) {
  const cost = points ? `about ${plural(points, "point")}` : "under 1 point";
  return element(
    "div",
    { className: "nested" },
    element("strong", {}, title),
    ` (${cost})`,
    ...(tools ? [`, in ${plural(tools, "tool")}: `, ...names(examples, tools)] : []),
    muted(`${rule}: `, ...withCode(fix)),
  );
}

/** @param {ReportCard} card */
function gradeCard({ grade, score, tokens, deductions }) {
  const verdict = grade
    ? element("strong", {}, `Grade ${grade}, ${score} of 100.`)
    : "Not graded, because its default tools are not all known in full.";
  return element(
    "div",
    { className: "card" },
    element(
      "p",
      {},
      verdict,
      " A grade measures how well the tools are described to a model, not whether they are safe or work.",
    ),
    tokens !== null &&
      muted(`The definitions take ${plural(tokens, "token")} of a model's context.`),
    grade && !deductions.length && element("p", {}, "It breaks no rule."),
    shortList(deductions, DEDUCTIONS_SHOWN, deductionLine),
  );
}

/**
 * Null if they could not be loaded.
 * @param {string} purl
 * @returns {Promise<Clone[] | null>}
 */
async function clonesOf(purl) {
  const pieces = BigInt(document.body.dataset.clonePieces ?? 0);
  if (!pieces) return [];
  /** @type {Promise<Record<string, Clone[]>>} */
  const piece = load(`clones/${BigInt(`0x${hashed(purl)}`) % pieces}`);
  return piece.then(
    (clones) => clones[purl] ?? [],
    () => null,
  );
}

/**
 * @param {Server} server
 * @param {Clone[] | null} clones
 * @returns {Child[]}
 */
function cloneList({ info }, clones) {
  if (!clones) return [muted("They could not be loaded.")];
  const lines = [...new Map(clones.map(([name, purl]) => [purl, name]))].map(([purl, name]) => {
    const shares = clones
      .filter((clone) => clone[1] === purl)
      .map(
        ([, , basis, percent]) =>
          `${percent}% of the ${basis === "code" ? "code" : "tools' words"}`,
      );
    return [
      element("a", { href: serverAddress(purl) }, name),
      ` shares about ${shares.join(" and ")}.`,
      info.related.includes(purl) && " It is the same server, published elsewhere.",
    ];
  });
  const note =
    "A clone may be a fork, a filled-in template or a copy. This does not tell which came first.";
  return [muted(note), bullets(lines)];
}
