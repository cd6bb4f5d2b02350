// One server's page. Its address has `server=PURL`, and may have `version` for another release than
// the latest, and a `section`, a `tool`, or a `release` with a `change`, to open and bring into view.
/* global load, element, link, addressOn, shortList, names, muted, bullets, textOf, warningsOf, summaryOf, defaultTools, toolList, advisoryList, findingList, gradeCard, clonesOf, cloneList, pieceOf, stretchOf, releaseList, canInstall, installCard */
/* exported serverView */

/** @typedef {{key: string, title: string, content: Child[]}} Section */

const ITEMS_SHOWN = 5;

/**
 * @param {Server} server
 * @param {URLSearchParams} state
 * @returns {Promise<ServerPage>}
 */
async function pageOf(server, state) {
  const version = state.get("version") ?? server.latest;
  const stretch = await stretchOf(server, version);
  const release = stretch.releases.find((it) => it.version === version);
  if (!release) throw new Error("The catalog has no such release.");
  const definitions = [...server.definitions, ...stretch.definitions];
  const tools = release.tools.map((entry) => {
    const definition = definitions[entry.at];
    return { ...entry, definition, name: textOf(definition.name) };
  });
  return { server, release, tools, state };
}

/** @param {Item[]} items */
function itemList(items) {
  return shortList(items, ITEMS_SHOWN, ([name, description]) =>
    element(
      "div",
      { className: "card" },
      element("code", {}, name),
      element("p", { className: "text" }, description),
    ),
  );
}

/**
 * @param {Release} release
 * @returns {Child[]}
 */
function otherServerList({ otherServers }) {
  const lines = otherServers.map(({ name, tools, isWhole }) => [
    element("code", {}, name),
    ...(tools.length ? [" has ", ...names(tools), "."] : []),
    !isWhole && " Its tools are not all known.",
  ]);
  const note = "The package has these too. The effects and findings above include theirs.";
  return [muted(note), bullets(lines)];
}

/**
 * Those that have something to say, in order.
 * @param {ServerPage} page
 * @returns {Promise<Section[]>}
 */
async function sectionsOf(page) {
  const { server, release } = page;
  const { risks, card, prompts, resources, instructions, otherServers } = release;
  const isLatest = release.version === server.latest;
  const [clones, releases] = await Promise.all([
    isLatest ? clonesOf(server.purl) : [],
    releaseList(page),
  ]);
  const advisories = risks.advisories?.length ?? 0;
  const findings = risks.findings.length + (card?.poisoning.length ?? 0);
  /** @type {(key: string, title: string, ...content: Child[]) => Section} */
  const section = (key, title, ...content) => ({ key, title, content });
  return [
    advisories > 0 && section("advisories", `Advisories (${advisories})`, ...advisoryList(release)),
    findings > 0 && section("findings", `Findings (${findings})`, ...findingList(page)),
    page.tools.length > 0 &&
      section("tools", `Tools (${defaultTools(page).length})`, ...toolList(page)),
    prompts.length > 0 && section("prompts", `Prompts (${prompts.length})`, itemList(prompts)),
    resources.length > 0 &&
      section("resources", `Resources (${resources.length})`, itemList(resources)),
    !!instructions &&
      section(
        "instructions",
        "Instructions",
        element("p", { className: "card text" }, instructions),
      ),
    otherServers.length > 0 && section("servers", "Other servers", ...otherServerList(release)),
    !!card && section("grade", card.grade ? `Grade ${card.grade}` : "Grade", gradeCard(card)),
    clones?.length !== 0 && section("clones", "Clones", ...cloneList(server, clones)),
    canInstall(page) && section("install", "Add it to a client", installCard(page)),
    section("releases", `Releases (${server.history.flat().length || 1})`, ...releases),
  ].filter((it) => it !== false);
}

/** @param {ServerPage} page */
function factsOf({ server: { purl, info }, release: { version, date } }) {
  const registry = purl.slice("pkg:".length, purl.indexOf("/"));
  const facts = [registry !== "generic" && registry, version, date?.slice(0, 10), info.license];
  return element(
    "p",
    { className: "row muted" },
    facts.filter(Boolean).join(" · "),
    link(info.repository_url, "Repository"),
    link(info.homepage_url, "Home page"),
  );
}

/**
 * @param {string} purl
 * @param {URLSearchParams} state
 * @returns {Promise<Child[]>}
 */
async function serverView(purl, state) {
  const page = await pageOf(await load(pieceOf(purl, 0)), state);
  const sections = await sectionsOf(page);
  /** @param {Section} section */
  const jump = ({ key, title }) => element("a", { href: addressOn(page, { section: key }) }, title);
  /** @param {Section} section */
  const shown = ({ key, title, content }) => {
    const className = state.get("section") === key ? "target" : "";
    return element("section", { id: key }, element("h2", { className }, title), ...content);
  };
  return [
    element("h1", {}, page.server.name),
    factsOf(page),
    ...warningsOf(page),
    summaryOf(page),
    element("nav", { className: "jumps pinned", ariaLabel: "Sections" }, ...sections.map(jump)),
    ...sections.map(shown),
  ];
}
