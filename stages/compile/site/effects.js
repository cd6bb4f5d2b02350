// What a tool, or a whole release, can do to the world outside it.
/* global element, plural, names, withCode, muted, bullets, defaultTools */
/* exported effectWords, effectsOfRelease, effectsOfTool */

/** @type {Record<string, string>} In the order in which they are shown. */
const EFFECTS = {
  process: "Starts programs",
  code: "Runs text as code",
  file_write: "Changes files",
  file_read: "Reads files",
  network: "Uses the network",
  sql: "Runs SQL",
  environment: "Reads environment variables",
};

/**
 * Each kind that these have, with its effects.
 * @param {Actor[]} actors
 */
function byKind(actors) {
  const all = actors.flatMap((actor) => actor.effects);
  return Object.keys(EFFECTS)
    .map((kind) => ({ kind, effects: all.filter((effect) => effect[0] === kind) }))
    .filter(({ effects }) => effects.length);
}

/** @param {Actor | undefined} actor */
function effectWords(actor) {
  return byKind(actor ? [actor] : []).map(({ kind }) => EFFECTS[kind]);
}

/**
 * @param {string} kind
 * @param {Effect[]} effects
 * @returns {Child[]}
 */
function effectLine(kind, effects) {
  const targets = [...new Set(effects.flatMap(([, target]) => target ?? []))];
  const hasUnknown = effects.some(([, target]) => target === null);
  const heading = element("strong", {}, EFFECTS[kind]);
  if (!targets.length) return [heading];
  return [heading, ": ", ...names(targets), hasUnknown && ", and others that are not known"];
}

/**
 * `3 tools, 2 with other settings, start-up`.
 * @param {ServerPage} page
 * @param {Actor[]} actors
 */
function whoOf(page, actors) {
  const defaults = new Set(defaultTools(page).map((tool) => tool.name));
  const own = actors.filter(({ server }) => server === null);
  const tools = own.flatMap(({ tool }) => tool ?? []);
  const switched = tools.filter((tool) => !defaults.has(tool)).length;
  const parts = [
    tools.length > switched && plural(tools.length - switched, "tool"),
    switched > 0 && `${plural(switched, "tool")} with other settings`,
    own.length > tools.length && "start-up",
    actors.length > own.length && "its other servers",
  ];
  return parts.filter(Boolean).join(", ");
}

/**
 * @param {ServerPage} page
 * @returns {Child[]}
 */
function effectsOfRelease(page) {
  const { actors, knowsEffects } = page.release.risks;
  const { installScripts } = page.release.needs;
  const lines = byKind(actors).map(({ kind, effects }) => {
    const having = actors.filter((actor) => actor.effects.some((effect) => effect[0] === kind));
    const who = element("span", { className: "muted" }, ` (${whoOf(page, having)})`);
    return [...effectLine(kind, effects), who];
  });
  if (installScripts.length)
    lines.push([
      element("strong", {}, "Runs scripts when installed"),
      ": ",
      ...names(installScripts),
    ]);
  const verdict = lines.length
    ? !knowsEffects && "It may do more: not all of its code was followed."
    : knowsEffects
      ? "No use of the network, files or other programs was found."
      : "Not known. It may use the network, files or other programs.";
  return [bullets(lines), verdict && element("p", {}, verdict)];
}

/**
 * @param {Actor | undefined} actor
 * @returns {Child[]}
 */
function effectsOfTool(actor) {
  if (!actor) return [element("p", {}, "Not known.")];
  const lines = byKind([actor]).map(({ kind, effects }) => {
    const parameters = [...new Set(effects.flatMap((effect) => effect[2]))];
    const given = parameters.length ? [". It is given ", ...names(parameters)] : [];
    return [...effectLine(kind, effects), ...given];
  });
  const verdict = lines.length
    ? !actor.isComplete && "It may do more."
    : actor.isComplete
      ? "No effect was found."
      : "Not known.";
  return [
    bullets(lines),
    verdict && element("p", {}, verdict),
    actor.gaps.length > 0 && muted(...withCode(`Not followed: ${actor.gaps.join("; ")}.`)),
  ];
}
