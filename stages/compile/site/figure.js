// The packages behind one of the audit's figures. Its address has `chart=KEY` and `figure=LABEL`.
/* global load, hashed, element, plural, muted, resultFor */
/* exported figureView */

/** @typedef {{title: string, figures: {label: string, total: number, steps: number[]}[]}} Chart */

const PACKAGES_SHOWN = 25;

/**
 * @param {URLSearchParams} state
 * @returns {Promise<Child[]>}
 */
async function figureView(state) {
  /** @type {[Meta, Chart]} */
  const [meta, chart] = await Promise.all([
    load("meta"),
    load(`figures/${hashed(state.get("chart") ?? "")}`),
  ]);
  const figure = chart.figures.find(({ label }) => label === state.get("figure"));
  if (!figure) throw new Error("The audit has no such figure.");
  let row = 0;
  const rows = figure.steps.map((step) => (row += step));
  const list = element("ul", { className: "results" });
  const note = element("div", { role: "status" });
  const more = element("button", {}, "Show more");
  const showMore = async () => {
    const next = rows.slice(list.children.length, list.children.length + PACKAGES_SHOWN);
    more.disabled = true;
    try {
      list.append(...(await Promise.all(next.map((id) => resultFor(meta, id)))));
      note.replaceChildren();
    } catch {
      note.replaceChildren(muted("The packages could not be loaded."));
    }
    more.disabled = false;
    more.hidden = list.children.length === rows.length;
  };
  more.onclick = showMore;
  await showMore();
  const unlisted = figure.total - rows.length;
  return [
    element("h1", {}, `${chart.title}: ${figure.label}`),
    muted(
      plural(figure.total, "package"),
      " counted in ",
      element("a", { href: "../ecosystem-audit.html" }, "the audit"),
      unlisted > 0 ? `. This site has no room for ${unlisted} of them.` : ".",
    ),
    list,
    note,
    more,
  ];
}
