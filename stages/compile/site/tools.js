// The list of a release's tools.
/* global element, badge, plural, expandable, linkedExpandable, shortList, muted, bullets, textOf, asObject, parametersOf, effectWords, effectsOfTool, gravestFirst, findingCard */
/* exported defaultTools, switchedTools, toolList */

const TOOLS_SHOWN = 15;
const SWITCHED_TOOLS_SHOWN = 5;
/** With more tools than this, the list gets a filter. */
const FEW_TOOLS = 8;
/** @type {Record<string, string>} What a tool says of itself when a hint is true. */
const HINTS = {
  readOnlyHint: "only reads",
  destructiveHint: "may destroy data",
  idempotentHint: "is safe to repeat",
  openWorldHint: "deals with the outside world",
};

/**
 * Those that it lists with the default settings. The list and the audit count these too.
 * @param {ServerPage} page
 */
function defaultTools(page) {
  return page.tools.filter((tool) => tool.guard === null);
}

/**
 * One definition of each tool that only other settings bring. A default one would come first.
 * @param {ServerPage} page
 */
function switchedTools({ tools }) {
  return tools.filter((tool, at) => tool.guard !== null && tools[at - 1]?.name !== tool.name);
}

/**
 * @param {ServerPage} page
 * @param {ToolVariant} tool
 */
function conductOf({ release: { risks, card } }, { name }) {
  /** @param {Origin} origin */
  const isOwn = ({ server, tool }) => server === null && tool === name;
  const poisoning = (card?.poisoning ?? []).filter((it) => it.kind === "tool" && it.name === name);
  const findings = gravestFirst([...risks.findings.filter(isOwn), ...poisoning]);
  return { actor: risks.actors.find(isOwn), findings };
}

/**
 * @param {ToolVariant} tool
 * @returns {Child[]}
 */
function definitionOf({ definition, gaps, isConfirmed, isComplete }) {
  const hints = Object.keys(HINTS).filter(
    (hint) => asObject(definition.annotations)[hint] === true,
  );
  const parameters = parametersOf(definition);
  const doubts = gaps.map(([path, why]) => [element("code", {}, path || "all of it"), `: ${why}`]);
  return [
    !isConfirmed && element("p", {}, "The analysis did not see the server list this tool."),
    hints.length > 0 && muted(`It says that it ${hints.map((hint) => HINTS[hint]).join(", ")}.`),
    element("h3", {}, "Parameters"),
    ...(parameters.length
      ? parameters
      : [element("p", {}, isComplete ? "None are declared." : "Not known.")]),
    gaps.length > 0 && expandable("", ["What is not known of it"], () => [bullets(doubts)]),
    expandable("", ["Whole definition"], () => [
      element("pre", {}, JSON.stringify(definition, null, 2)),
    ]),
  ];
}

/** @param {ToolVariant} variant */
function variantCard(variant) {
  return expandable("nested", [`Another definition when ${variant.guard}`], () => [
    element("p", { className: "text" }, textOf(variant.definition.description)),
    ...definitionOf(variant),
  ]);
}

/**
 * @param {ServerPage} page
 * @param {ToolVariant} tool
 */
function toolCard(page, tool) {
  const { actor, findings } = conductOf(page, tool);
  const isVariant = (/** @type {ToolVariant} */ other) =>
    other !== tool && other.name === tool.name && other.guard !== null;
  const summary = [
    element("strong", {}, element("code", {}, tool.name || "(name not known)")),
    findings.length > 0 && badge(findings[0].severity, `${findings[0].severity} finding`),
    !tool.isComplete && badge("medium", tool.isConfirmed ? "known in part" : "not confirmed"),
    element("span", { className: "muted effects" }, effectWords(actor).join(" · ")),
    element("span", { className: "text lead" }, textOf(tool.definition.description)),
  ];
  return linkedExpandable(page, "tool", tool.name, summary, () => [
    tool.guard !== null && element("p", {}, `Listed only when ${tool.guard}.`),
    ...definitionOf(tool),
    ...page.tools.filter(isVariant).map(variantCard),
    element("h3", {}, "What a call can do"),
    ...effectsOfTool(actor),
    ...findings.map((finding) => findingCard(page, finding)),
  ]);
}

/**
 * The first tools, and the one that the address names.
 * @param {ServerPage} page
 * @param {ToolVariant[]} tools
 */
function firstTools(page, tools, most = TOOLS_SHOWN) {
  const named = tools.findIndex((tool) => tool.name === page.state.get("tool"));
  return shortList(tools, Math.max(most, named + 1), (tool) => toolCard(page, tool));
}

/**
 * @param {ServerPage} page
 * @returns {Child[]}
 */
function toolList(page) {
  const groups = [defaultTools(page), switchedTools(page)];
  const total = groups.flat().length;
  const lists = element("div", {});
  const status = element("p", { className: "muted", role: "status" });
  const filter = element("input", {
    type: "search",
    ariaLabel: "Filter the tools",
    placeholder: "Filter by word or effect",
  });
  const show = () => {
    const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    /** @param {ToolVariant} tool */
    const isWanted = (tool) => {
      const effects = effectWords(conductOf(page, tool).actor);
      const text = [tool.name, textOf(tool.definition.description), ...effects].join(" ");
      return words.every((word) => text.toLowerCase().includes(word));
    };
    const [defaults, switched] = words.length ? groups.map((it) => it.filter(isWanted)) : groups;
    lists.replaceChildren(firstTools(page, defaults));
    if (switched.length)
      lists.append(
        element("h3", {}, `${switched.length} more with other settings`),
        firstTools(page, switched, SWITCHED_TOOLS_SHOWN),
      );
    const found = defaults.length + switched.length;
    status.textContent = words.length ? `Found ${plural(found, "tool")}.` : "";
  };
  filter.oninput = show;
  show();
  const removals = page.release.removals.map(({ guard, tools }) => [
    `When ${guard}: ${tools.join(", ")}`,
  ]);
  return [
    total > FEW_TOOLS && filter,
    status,
    lists,
    removals.length > 0 &&
      expandable("", ["Settings that take tools away"], () => [bullets(removals)]),
  ];
}
