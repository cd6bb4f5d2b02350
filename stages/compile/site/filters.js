// The filters of the list. Each is a key in the address, such as `#effect=network&grade=A,B`.
/* global element */
/* exported chosenFilters, filterPanel */

/**
 * @typedef {object} Filter
 * @property {string} name
 * @property {string} label
 * @property {string} help
 * @property {[value: string, packages: number][]} choices
 * @property {boolean} isCut Packages have more values than these.
 */

/** A phone has no room for the filters until they are asked for. */
const ROOM_FOR_FILTERS = "(min-width: 40rem)";

/**
 * @param {Filter[]} filters
 * @param {URLSearchParams} state
 * @returns {[name: string, values: string[]][]}
 */
function chosenFilters(filters, state) {
  return filters.flatMap(({ name }) => {
    const value = state.get(name);
    return value ? [[name, value.split(",")]] : [];
  });
}

/**
 * @param {Filter[]} filters
 * @param {URLSearchParams} state
 * @param {(key: string, value: string) => void} choose
 */
function filterPanel(filters, state, choose) {
  const fields = filters.map((filter) => {
    const id = `filter-${filter.name}`;
    const value = state.get(filter.name) ?? "";
    const isTyped = filter.isCut || filter.name === "variable";
    const [control, suggestions] = isTyped ? filterBox(filter) : [filterMenu(filter, value)];
    Object.assign(control, { id, value, oninput: () => choose(filter.name, control.value) });
    const label = element("label", { htmlFor: id }, filter.label);
    return element("div", {}, label, control, suggestions);
  });
  const meanings = filters.flatMap(({ label, help }) => [
    element("dt", {}, label),
    element("dd", {}, `${help}.`),
  ]);
  const open = chosenFilters(filters, state).length > 0 || matchMedia(ROOM_FOR_FILTERS).matches;
  return element(
    "details",
    { className: "filters", open },
    element("summary", {}, "Filters"),
    element("div", { className: "fields" }, ...fields),
    element(
      "details",
      {},
      element("summary", {}, "What they mean"),
      element("dl", {}, ...meanings),
    ),
  );
}

/**
 * It also offers what the address asks for, so that no filter is on unseen.
 * @param {Filter} filter
 * @param {string} chosen
 */
function filterMenu({ choices }, chosen) {
  const options = choices.map(([value, packages]) =>
    element(
      "option",
      { value },
      `${value.replaceAll("_", " ")} (${packages.toLocaleString("en")})`,
    ),
  );
  if (chosen && !choices.some(([value]) => value === chosen))
    options.push(element("option", { value: chosen }, chosen.replaceAll(",", " or ")));
  return element("select", {}, element("option", { value: "" }, "No filter"), ...options);
}

/**
 * @param {Filter} filter
 * @returns {[HTMLInputElement, HTMLDataListElement]}
 */
function filterBox({ name, choices }) {
  const options = choices.map(([value]) => element("option", { value }));
  const suggestions = element("datalist", { id: `${name}-choices` }, ...options);
  const box = element("input", { placeholder: "Full name", spellcheck: false });
  box.setAttribute("list", suggestions.id);
  return [box, suggestions];
}
