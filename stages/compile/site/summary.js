// What a server's page opens with: warnings, and four plain answers.
/* global element, plural, serverAddress, addressOn, expandable, names, muted, bullets, effectsOfRelease, defaultTools, switchedTools */
/* exported hasLists, warningsOf, summaryOf */

/** @type {Record<string, string>} Why a release has no lists, by its status. */
const UNREAD = {
  not_a_server: "No MCP server was found in this package.",
  remote_only: "It runs on its owner's machines, and publishes no source to read.",
  binary_only: "It is a compiled program whose source is not in the package.",
  unavailable: "Its source could not be downloaded.",
  refused: "Its archive was unsafe to unpack, or too large.",
  failed:
    "The analysis did not get as far as its tools. That may be a limit of the analysis, or a fault in the package.",
  pending: "It has not been analysed yet.",
};

/** @param {Release} release */
function hasLists(release) {
  return !(release.status in UNREAD);
}

/**
 * @param {string} tone
 * @param {Child[]} text
 */
function warning(tone, ...text) {
  return element("p", { className: `notice ${tone}` }, ...text);
}

/** @param {ServerPage} page */
function notLatestWarning({ server, release }) {
  const versions = server.history.flat();
  const isOlder = versions.indexOf(release.version) > versions.indexOf(server.latest);
  return warning(
    "medium",
    isOlder ? "This is an old release. " : "This is not the release that an install gets. ",
    element("a", { href: serverAddress(server.purl) }, `The latest is ${server.latest}`),
    ".",
  );
}

/**
 * @param {ServerPage} page
 * @returns {Child[]}
 */
function warningsOf(page) {
  const { version, withdrawal, risks, card, needs } = page.release;
  /** @type {(section: string, text: string) => HTMLElement} */
  const jump = (section, text) => element("a", { href: addressOn(page, { section }) }, text);
  const advisories = risks.advisories ?? [];
  const leads = [...risks.findings, ...(card?.poisoning ?? [])];
  const high = leads.filter(({ severity }) => severity === "high").length;
  const applying =
    advisories.length === 1 ? "1 advisory applies" : `${advisories.length} advisories apply`;
  return [
    advisories.some((advisory) => advisory.isMalware) &&
      warning("high", element("strong", {}, "It is reported as malware. Do not install it.")),
    version !== page.server.latest && notLatestWarning(page),
    withdrawal &&
      warning(
        "high",
        `This release was withdrawn (${withdrawal.kind})`,
        withdrawal.reason ? `: ${withdrawal.reason}` : ".",
      ),
    advisories.length > 0 && warning("high", jump("advisories", applying), " to this release."),
    high > 0 &&
      warning(
        "high",
        "Read its ",
        jump("findings", plural(high, "high finding")),
        " before you use it.",
      ),
    needs.freshInstall?.starts === "no" &&
      warning("medium", "A fresh install does not start, because a library has moved on."),
  ];
}

/**
 * @param {ServerPage} page
 * @returns {Child[]}
 */
function offerOf(page) {
  const { release } = page;
  if (!hasLists(release) || (!page.tools.length && !release.knowsDefaultTools))
    return ["Its tools are not known. That does not mean that it has none."];
  const tools = defaultTools(page).map((tool) => tool.name || "(name not known)");
  const switched = switchedTools(page).length;
  const extras = [
    release.prompts.length > 0 && plural(release.prompts.length, "prompt"),
    release.resources.length > 0 && plural(release.resources.length, "resource"),
  ].filter(Boolean);
  const isConfirmed = defaultTools(page).every((tool) => tool.isConfirmed);
  const verb = isConfirmed ? (release.knowsDefaultTools ? "has" : "has at least") : "seems to have";
  const none = release.knowsDefaultTools
    ? "It has no tools by default"
    : "Its default tools are not known";
  return [
    ...(tools.length ? [`It ${verb} ${plural(tools.length, "tool")}: `, ...names(tools)] : [none]),
    ".",
    switched > 0 && ` Other settings bring ${switched} more.`,
    extras.length > 0 && ` It also has ${extras.join(" and ")}.`,
  ];
}

/**
 * @param {Release} release
 * @returns {Child[]}
 */
function needsOf(release) {
  const { variables, arguments: values, files, freshInstall, address, headers } = release.needs;
  /** @type {(label: string, all: string[]) => Child[] | false} */
  const line = (label, all) => all.length > 0 && [`${label}: `, ...names(all)];
  /** @param {boolean} wanted */
  const variablesIf = (wanted) => variables.filter((it) => it[1] === wanted).map(([name]) => name);
  const list = bullets([
    line("Environment variables", variablesIf(true)),
    line("Perhaps also these credentials and settings", variablesIf(false)),
    line("Arguments", values),
    line("Files that you write first", files),
    line("These library versions", freshInstall?.constraints ?? []),
    line("To use it hosted, a connection to", address ? [address] : []),
    line("Headers", headers),
  ]);
  if (release.status === "remote_only")
    return [list, element("p", {}, "It may ask you to sign in.")];
  const isKnown = release.knowsDefaultTools && !release.isImported;
  if (list) return [list, !isKnown && element("p", {}, "It may need more.")];
  return [isKnown ? "No key, argument or file was found that it needs to start." : "Not known."];
}

/** @param {ServerPage} page */
function knowledgeOf(page) {
  const { release } = page;
  if (!hasLists(release)) return UNREAD[release.status];
  if (release.isImported)
    return "This record comes from another tool, and was not checked against the source.";
  const tools = defaultTools(page);
  const complete = tools.filter((tool) => tool.isComplete).length;
  const followed = tools.filter(({ name }) =>
    release.risks.actors.some((it) => it.tool === name && it.server === null && it.isComplete),
  );
  /** @param {number} number */
  const share = (number) =>
    number === 0
      ? "no tool"
      : number === tools.length
        ? "each tool"
        : `${number} of ${tools.length} tools`;
  const sentences = [
    "This was worked out from its source, without running it.",
    tools.length > 0 && `The whole definition is known for ${share(complete)}.`,
    followed.length > 0
      ? `Every effect is known for ${share(followed.length)}.`
      : tools.length > 0 && "Its tools may have more effects than were found.",
    !release.knowsDefaultTools && "It may have more tools.",
    release.knowsDefaultTools && release.mayHideTools && "Other settings may bring more tools.",
  ];
  return sentences.filter(Boolean).join(" ");
}

/** @param {Release} release */
function detailsOf({ status, reason, gaps, assumptions, hash, needs, risks }) {
  const startUp = risks.actors.filter((actor) => actor.tool === null);
  return expandable("", ["Details of the analysis"], () => [
    bullets([
      [`Outcome: ${status.replaceAll("_", " ")}`, reason && `; ${reason}`],
      ...gaps.map(([path, why]) => ["Not known: ", element("code", {}, path), `, ${why}`]),
      !!needs.freshInstall?.cause && [`A fresh install: ${needs.freshInstall.cause}`],
      ...startUp.flatMap((actor) => actor.gaps).map((why) => [`Not followed at start-up: ${why}`]),
      ...assumptions.map((assumption) => [`Assumed: ${assumption}`]),
      !!hash && ["Hash of its toolset: ", element("code", {}, hash)],
    ]),
  ]);
}

/** @param {ServerPage} page */
function summaryOf(page) {
  const { release, server } = page;
  /** @type {(question: string, ...answer: Child[]) => Child[]} */
  const row = (question, ...answer) => [element("dt", {}, question), element("dd", {}, ...answer)];
  const isServer = release.status !== "not_a_server";
  const description = server.info.description && element("p", {}, server.info.description);
  const offer = isServer ? offerOf(page) : [UNREAD.not_a_server];
  const advisories = release.risks.advisories
    ? !release.risks.advisories.length && muted("No published advisory applies to this release.")
    : muted("Advisories were not checked.");
  return element(
    "dl",
    { className: "card summary" },
    ...row("What it does", description, element("p", {}, ...offer)),
    ...(isServer ? row("What it can touch", ...effectsOfRelease(page)) : []),
    ...(isServer ? row("What it needs", ...needsOf(release)) : []),
    ...row(
      "How much is known",
      isServer && element("p", {}, knowledgeOf(page)),
      advisories,
      detailsOf(release),
    ),
  );
}
