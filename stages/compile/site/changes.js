// What a release changed: grouped by tool, the worst first, with before and after.
/* global element, badge, plural, addressOn, expandable, muted, placeOf */
/* exported changeBadges, changeGroups */

/** @type {Record<string, string>} What happened, where the kind of change says it all. */
const EVENTS = {
  added: "added",
  removed: "removed",
  parameter_added: "added",
  parameter_removed: "removed",
  guard: "the settings that it needs changed",
  spelling: "the same schema, spelled differently",
  content: "another archive was published under this version",
  code: "its code changed",
};
/** @type {Record<string, string>} The thing that changed, where no keyword names it. */
const THINGS = {
  variable: "environment variable",
  install_script: "install script",
  required: "list of required fields",
  enum: "allowed values",
};
/** @type {Record<string, string>} */
const FLAGS = {
  breaking_in_patch: "in a patch release",
  partly_known_before: "the old release may have done it too",
  url_dependency: "not from the registry",
};

/** @param {Change} change */
function eventOf({ kind, flags, sides: [was, is] }, keyword = "") {
  if (flags.includes("no_longer_followed")) return "its code can no longer be followed in full";
  if (kind in EVENTS) return EVENTS[kind];
  if (kind === "files") return "other files changed";
  if (kind === "hint")
    return `${keyword} ${was ? (is ? "changed" : "no longer stated") : "now stated"}`;
  const thing = THINGS[kind] ?? (keyword || (kind === "field" ? "" : kind));
  return `${thing} ${was ? (is ? "changed" : "removed") : "added"}`.trim();
}

/**
 * `Parameter a.b: description changed`.
 * @param {Change} change
 * @returns {Child[]}
 */
function titleOf(change) {
  const { part, name, keyword } = placeOf(change.path);
  const what = change.subject === "package" ? change.name : name;
  const event = eventOf(change, keyword);
  /** @param {string} text */
  const capital = (text) => (change.kind === "hint" ? text : text[0].toUpperCase() + text.slice(1));
  if (!part && !what) return [capital(event)];
  return [part && capital(part), what && " ", what && element("code", {}, what), `: ${event}`];
}

/** @param {Change[]} changes The worst first. */
function changeBadges(changes) {
  return [
    changes.some((change) => change.severity !== "low") && badge(changes[0].severity),
    changes.some((change) => change.class === "breaking") && badge("high", "breaking"),
  ];
}

/** @param {Change} change */
function beforeAndAfter({ kind, sides: [was, is], words }) {
  if (!words.length) return null;
  if (kind === "files") return element("p", {}, words.map((it) => it.added ?? "").join(""));
  const absent = kind === "hint" ? "not stated" : kind === "guard" ? "listed by default" : "none";
  /** @type {(label: string, isThere: boolean, side: "removed" | "added") => Child[]} */
  const row = (label, isThere, side) => {
    const tag = side === "removed" ? "del" : "ins";
    const text = words.map((it) => it.same ?? (side in it && element(tag, {}, it[side])));
    const value = isThere ? text : [element("i", {}, absent)];
    return [element("dt", {}, label), element("dd", { className: "text" }, ...value)];
  };
  const rows = [...row("Before", was, "removed"), ...row("After", is, "added")];
  return element("dl", { className: "sides" }, ...rows);
}

/**
 * @param {ServerPage} page
 * @param {Release} release
 * @param {Change} change
 */
function changeRow(page, { version }, change) {
  const href = addressOn(page, { release: version, change: change.id });
  const isNamed = page.state.get("release") === version && page.state.get("change") === change.id;
  return element(
    "div",
    { className: `nested change${isNamed ? " target" : ""}` },
    element("a", { href }, ...titleOf(change)),
    ...changeBadges([change]),
    ...change.flags.map((flag) => badge("flag", FLAGS[flag] ?? flag.replaceAll("_", " "))),
    beforeAndAfter(change),
    change.source && muted(`At ${change.source}`),
  );
}

/**
 * @param {ServerPage} page
 * @param {Change[]} changes
 */
function hasNamed({ state }, changes) {
  return changes.some((change) => change.id === state.get("change"));
}

/**
 * Beside graver changes, those of low severity are folded away.
 * @param {ServerPage} page
 * @param {Release} release
 * @param {Change[]} changes
 */
function changeRows(page, release, changes) {
  /** @param {Change[]} some */
  const rows = (some) => some.map((change) => changeRow(page, release, change));
  const low = changes.filter((change) => change.severity === "low");
  const graver = changes.filter((change) => change.severity !== "low");
  if (!graver.length || low.length < 2) return rows(changes);
  const summary = [plural(low.length, "smaller change")];
  return [...rows(graver), expandable("nested", summary, () => rows(low), hasNamed(page, low))];
}

/**
 * @param {Change} change
 * @returns {Child[]}
 */
function ownerOf({ server, subject, name }) {
  /** @type {Record<string, string>} */
  const wholes = { package: "The package", startup: "Start-up", instructions: "The instructions" };
  const owner = wholes[subject] ?? element("code", {}, name);
  const isTool = subject === "tool" || subject in wholes;
  return [!isTool && `${subject} `, owner, server !== null && ` of ${server}`];
}

/**
 * The changes come the worst first, so the groups do too. Those with more than low ones are open.
 * @param {ServerPage} page
 * @param {Release} release
 */
function changeGroups(page, release) {
  /** @type {Map<string, Change[]>} */
  const groups = new Map();
  for (const change of release.changes) {
    const name = change.subject === "package" ? "" : change.name;
    const key = JSON.stringify([change.server, change.subject, name]);
    groups.set(key, [...(groups.get(key) ?? []), change]);
  }
  return [...groups.values()].map((changes) => {
    const [worst] = changes;
    const whole = changes.find(({ kind }) => kind === "added" || kind === "removed");
    const summary = [
      element("strong", {}, ...ownerOf(worst)),
      element(
        "span",
        { className: "muted" },
        ` ${whole?.kind ?? plural(changes.length, "change")}`,
      ),
      ...changeBadges(changes),
    ];
    const isOpen = hasNamed(page, changes) || worst.severity !== "low" || groups.size === 1;
    return expandable("group", summary, () => changeRows(page, release, changes), isOpen);
  });
}
