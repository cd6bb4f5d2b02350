// One server's page.
/* global load, hashed, element, badge, link, plural */
/* exported serverView */

/**
 * @typedef {{[keyword: string]: unknown}} Schema
 * @typedef {{complete: boolean, conditional: string | null, gaps: {path: string, reason: string}[]}} Finding
 * @typedef {{same?: string, removed?: string, added?: string}} Words
 * @typedef {{headline: string, severity: string, class: string, flags: string[], words: Words[]}} Change
 * @typedef {Record<"rule" | "severity" | "message" | "name" | "path" | "evidence", string>} Poisoning
 * @typedef {{grade: string | null, score: number | null, tokens: number | null, poisoning: Poisoning[]}} ReportCard
 * @typedef {{
 *   version: string, date: string | null, withdrawn: string | null, status: string, reason: string | null,
 *   hash: string | null, instructions: string | null, variables: string[], tools: {at: number, finding: Finding}[],
 *   prompts: string[][], resources: string[][], previous: string | null, changes: Change[], notCompared: string[],
 *   card: ReportCard | null, toolCount: number, mayHideTools: boolean, removals: {guard: string, tools: string[]}[],
 *   caveats: string[],
 *   risks: {effects: string[][], findings: string[][], advisories: string[][] | null},
 * }} Release
 * @typedef {{definitions: Schema[], releases: Release[]}} Stretch
 * @typedef {Stretch & {
 *   name: string, purl: string, latest: string, history: string[][], configs: Record<string, string>,
 *   info: Record<"description" | "license" | "repository_url" | "homepage_url", string | null>,
 * }} Server
 */

/** @type {Record<string, string>} */
const CLIENT_NAMES = {
  claude: "Claude Desktop",
  "claude-code": "Claude Code",
  vscode: "VS Code",
  gemini: "Gemini CLI",
};
const STRUCTURE = [
  "type",
  "title",
  "description",
  "properties",
  "required",
  "items",
  "anyOf",
  "oneOf",
  "allOf",
  "$ref",
  "$defs",
  "definitions",
  "$schema",
];

/**
 * A section whose content is built when it is first opened, so long pages and recursive schemas cost nothing.
 * @param {string} className
 * @param {Child[]} summary
 * @param {() => Child[]} content
 */
function expandable(className, summary, content) {
  const details = element("details", { className }, element("summary", {}, ...summary));
  details.addEventListener("toggle", () => details.append(element("div", {}, ...content())), {
    once: true,
  });
  return details;
}

/**
 * @param {unknown} value
 * @returns {Schema}
 */
function asObject(value) {
  return value && typeof value === "object" ? /** @type {Schema} */ (value) : {};
}

/**
 * @param {unknown} value
 * @param {Schema} root
 */
function resolved(value, root) {
  const schema = asObject(value);
  const steps =
    typeof schema.$ref === "string" && schema.$ref.startsWith("#")
      ? schema.$ref.split("/").slice(1)
      : null;
  return steps
    ? { ...steps.reduce((node, step) => asObject(node[step]), root), ...schema }
    : schema;
}

/**
 * A schema's parts, each with its label.
 * @param {Schema} schema
 * @returns {[string, unknown][]}
 */
function partsOf(schema) {
  const options = [schema.anyOf, schema.oneOf, schema.allOf].filter(Array.isArray).flat();
  /** @type {[string, unknown][]} */
  const parts = options.map((option, at) => [
    `${schema.allOf ? "part" : "option"} ${at + 1}`,
    option,
  ]);
  if (schema.items) parts.push(["each item", schema.items]);
  return [...Object.entries(asObject(schema.properties)), ...parts];
}

/**
 * @param {Schema} schema
 * @param {Schema} root
 * @returns {Child[]}
 */
function inspector(schema, root) {
  return partsOf(schema).map(([name, value]) => {
    const part = resolved(value, root);
    const isRequired = Array.isArray(schema.required) && schema.required.includes(name);
    const heading = [
      element("code", {}, name),
      element("span", { className: "muted" }, ` ${[part.type ?? []].flat().join(" or ")}`),
      isRequired && badge("required"),
    ];
    const facts = Object.entries(part).filter(([word]) => !STRUCTURE.includes(word));
    const body = [
      typeof part.description === "string" && element("p", { className: "text" }, part.description),
      facts.length > 0 &&
        element(
          "p",
          { className: "muted" },
          facts.map(([word, fact]) => `${word}: ${JSON.stringify(fact)}`).join(" · "),
        ),
    ];
    if (partsOf(part).length)
      return expandable("nested", heading, () => [...body, ...inspector(part, root)]);
    return element("div", { className: "nested" }, ...heading, ...body);
  });
}

/**
 * @param {Schema} tool
 * @param {Finding} finding
 */
function toolCard(tool, finding) {
  const hints = Object.entries(asObject(tool.annotations)).filter(
    ([hint, value]) => hint.endsWith("Hint") && value === true,
  );
  const summary = [
    element("code", {}, String(tool.name)),
    !finding.complete && badge("incomplete"),
    finding.conditional !== null && badge("conditional"),
    ...hints.map(([hint]) =>
      badge(
        hint.replace(/\W|Hint$/g, "").replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`),
      ),
    ),
    element("p", { className: "text" }, String(tool.description ?? "")),
  ];
  const schema = asObject(tool.inputSchema);
  return expandable("card", summary, () => [
    finding.conditional && element("p", {}, `Listed only when ${finding.conditional}.`),
    ...finding.gaps.map((gap) =>
      element("p", {}, `Not known: ${gap.path || "all of it"}, ${gap.reason}`),
    ),
    ...inspector(resolved(schema, schema), schema),
    expandable("nested", ["Whole definition"], () => [
      element("pre", {}, JSON.stringify(tool, null, 2)),
    ]),
  ]);
}

/**
 * @param {Server} server
 * @param {Release} release
 */
function releaseCard(server, release) {
  const { changes, notCompared, previous } = release;
  const quiet = notCompared.length + release.caveats.length ? "no known changes" : "no changes";
  const outcome =
    (changes.length ? plural(changes.length, "change") : previous ? quiet : "") +
    (previous ? ` since ${previous}` : "");
  const summary = [
    element("strong", {}, release.version),
    element("span", { className: "muted" }, ` ${release.date?.slice(0, 10) ?? ""} ${outcome}`),
    changes.length > 0 && badge(changes[0].severity),
    release.withdrawn !== null && badge("withdrawn"),
  ];
  /** @param {Words} words */
  const marked = ({ same, removed, added }) =>
    same ?? element(removed === undefined ? "ins" : "del", {}, removed ?? added);
  return expandable("card", summary, () => [
    element(
      "p",
      {},
      element(
        "a",
        { href: `#${new URLSearchParams({ server: server.purl, version: release.version })}` },
        "This release's tools",
      ),
    ),
    ...changes.map((change) => {
      const badges = [change.severity, change.class, ...change.flags].map(badge);
      return element(
        "div",
        { className: "nested" },
        change.headline,
        ...badges,
        element("p", { className: "text" }, ...change.words.map(marked)),
      );
    }),
    ...notCompared.map((note) => element("p", { className: "muted" }, `Not compared: ${note}`)),
    ...release.caveats.map((note) => element("p", { className: "muted" }, `Note: ${note}`)),
  ]);
}

/** @param {ReportCard} card */
function reportCard({ grade, score, tokens, poisoning }) {
  const verdict = grade
    ? `Grade ${grade} (${score}/100), ${tokens} tokens`
    : "Not graded: not all of it is known.";
  const findings = poisoning.map(({ rule, severity, message, name, path, evidence }) => {
    const quote = element("p", { className: "text" }, `${name}${path}: ${evidence}`);
    return element("div", { className: "nested" }, `${rule} ${message}`, badge(severity), quote);
  });
  return element("div", { className: "card" }, verdict, ...findings);
}

/** @param {string[]} item An advisory or a finding. */
function ratedCard([severity, text, calls]) {
  const path = calls && element("p", { className: "muted" }, calls);
  return element("div", { className: "card" }, text, badge(severity), path);
}

/** @param {Record<string, string>} configs */
function configCard(configs) {
  const shown = element("pre", { hidden: true });
  const note = element(
    "p",
    { className: "muted", role: "status" },
    "Choose a client to copy its configuration.",
  );
  const buttons = Object.entries(configs).map(([client, text]) => {
    const button = element(
      "button",
      { ariaPressed: "false" },
      CLIENT_NAMES[client] ?? client[0].toUpperCase() + client.slice(1),
    );
    button.onclick = async () => {
      for (const other of buttons) other.ariaPressed = String(other === button);
      shown.replaceChildren(element("code", {}, text));
      shown.hidden = false;
      const isCopied = await navigator.clipboard?.writeText(text).then(
        () => true,
        () => false,
      );
      note.textContent = `${isCopied ? "Copied" : "Select and copy it"}. Fill in anything in <angle brackets>.`;
    };
    return button;
  });
  return element(
    "div",
    { className: "card" },
    element("div", { className: "row" }, ...buttons),
    note,
    shown,
  );
}

/**
 * The package's own piece for 0, else that stretch of its releases.
 * @param {string} purl
 * @param {number} number
 */
function pieceOf(purl, number) {
  const name = hashed(purl);
  return `servers/${name.slice(-2)}/${name}${number ? `-${number}` : ""}`;
}

/**
 * The list of releases, which grows a stretch at a time.
 * @param {Server} server
 */
async function releaseList(server) {
  const list = element("div", {});
  const more = element("button", {}, "Show older releases");
  /** @param {Stretch} stretch */
  const show = ({ releases }) => list.append(...releases.map((it) => releaseCard(server, it)));
  let shown = 0;
  const showNext = async () => {
    more.hidden = true;
    try {
      show(server.history.length ? await load(pieceOf(server.purl, shown + 1)) : server);
      more.hidden = ++shown >= server.history.length;
    } catch {
      if (!shown) show(server);
      const note = "The other releases are not on this site. The dataset has them all.";
      list.append(element("p", { className: "muted" }, note));
    }
  };
  more.onclick = showNext;
  await showNext();
  return [list, more];
}

/**
 * @param {string} purl
 * @param {string | null} version
 */
async function serverView(purl, version) {
  /** @type {Server} */
  const server = await load(pieceOf(purl, 0));
  const wanted = version ?? server.latest;
  const number =
    wanted === server.latest ? 0 : 1 + server.history.findIndex((it) => it.includes(wanted));
  /** @type {Stretch} */
  const stretch = await load(pieceOf(purl, number));
  const release = stretch.releases.find((release) => release.version === wanted);
  if (!release) throw new Error("The catalog has no such release.");
  const definitions = [...server.definitions, ...stretch.definitions];
  /**
   * @param {string} heading
   * @param {Child[]} cards
   */
  const section = (heading, cards) => (cards.length ? [element("h2", {}, heading), ...cards] : []);
  /** @param {string[]} item */
  const plainCard = ([name, description]) =>
    element(
      "div",
      { className: "card" },
      element("code", {}, name),
      element("p", { className: "text" }, description),
    );
  const { description, license, repository_url, homepage_url } = server.info;
  return [
    element("h1", {}, server.name),
    element("p", {}, description),
    element(
      "p",
      { className: "row" },
      `Version ${release.version}`,
      license && ` · ${license}`,
      badge(release.status),
      link(repository_url, "Repository"),
      link(homepage_url, "Home page"),
    ),
    release.reason && element("p", {}, release.reason),
    element(
      "p",
      { className: "muted" },
      release.hash
        ? element("code", {}, release.hash)
        : "Its toolset is not known in full, so it has no hash.",
    ),
    release.variables.length > 0 && element("p", {}, `Requires ${release.variables.join(", ")}`),
    !release.risks.advisories &&
      element("p", { className: "muted" }, "Advisories were not checked."),
    ...section("Advisories", (release.risks.advisories ?? []).map(ratedCard)),
    ...section("Findings: leads to read, not proofs", release.risks.findings.map(ratedCard)),
    ...section("Report card", release.card ? [reportCard(release.card)] : []),
    ...section(
      `Add ${server.latest} to a client`,
      Object.keys(server.configs).length ? [configCard(server.configs)] : [],
    ),
    ...section(
      "Instructions",
      release.instructions ? [element("p", { className: "card text" }, release.instructions)] : [],
    ),
    ...section(
      plural(release.toolCount, "tool"),
      release.tools.map(({ at, finding }) => toolCard(definitions[at], finding)),
    ),
    ...release.removals.map(({ guard, tools }) =>
      element("p", {}, `Left out when ${guard}: ${tools.join(", ")}.`),
    ),
    release.mayHideTools && element("p", { className: "muted" }, "It may have more tools."),
    ...section("Effects", release.risks.effects.map(plainCard)),
    ...section("Prompts", release.prompts.map(plainCard)),
    ...section("Resources", release.resources.map(plainCard)),
    ...section("Releases", await releaseList(server)),
  ];
}
