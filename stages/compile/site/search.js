// The list of servers, with search and filters.
/* global load, hashed, element, badge, plural */
/* exported searchView */

/**
 * @typedef {{name: string, labels: string[], codes: string}} Facet
 * @typedef {{rowsPerPiece: number, termPieces: string[], prominence: string, facets: Facet[], leftOut: number}} Meta
 * @typedef {[name: string, purl: string, version: string, status: string, tools: number, description: string, hasPage: boolean]} Row
 */

const PAGE_SIZE = 25;
const FIRST_CODE = 48;
const CJK = "\\u3040-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7af\\uf900-\\ufaff\\u{20000}-\\u{3ffff}";
const RUNS = new RegExp(`([${CJK}]+)|(?:(?![${CJK}])[\\p{Alphabetic}\\p{N}])+`, "gu");

/**
 * Words, and for scripts without spaces, pairs of characters.
 * @param {string} query
 */
function termsOf(query) {
  return [...query.toLowerCase().matchAll(RUNS)].flatMap(([run, cjk]) => {
    const characters = [...run];
    return cjk && characters.length > 1
      ? characters.slice(1).map((second, at) => characters[at] + second)
      : [run];
  });
}

/**
 * Each package's score for a term. A word that only starts with the term counts half.
 * @param {Meta} meta
 * @param {string} term
 */
async function scoresFor(meta, term) {
  const piece = hashed([...term].slice(0, 2).join("")).slice(-2);
  /** @type {[string, number[]][]} */
  const words = meta.termPieces.includes(piece) ? await load(`terms/${piece}`) : [];
  const scores = new Float32Array(meta.prominence.length);
  for (const [word, postings] of words.filter(([word]) => word.startsWith(term))) {
    for (const posting of postings) {
      scores[posting >> 4] = Math.max(
        scores[posting >> 4],
        (posting & 15) / (word === term ? 1 : 2),
      );
    }
  }
  return scores;
}

/**
 * The packages that have every term and pass every filter, the best first.
 * @param {Meta} meta
 * @param {URLSearchParams} state
 */
async function find(meta, state) {
  const scores = await Promise.all(
    termsOf(state.get("q") ?? "").map((term) => scoresFor(meta, term)),
  );
  const filters = meta.facets.filter((facet) => state.get(facet.name));
  const wanted = filters.map(
    (facet) => FIRST_CODE + facet.labels.indexOf(state.get(facet.name) ?? ""),
  );
  const ranks = Float32Array.from(meta.prominence, (code) => code.charCodeAt(0) / 100);
  const found = [...ranks.keys()].filter(
    (id) =>
      scores.every((score) => score[id]) &&
      filters.every((facet, at) => facet.codes.charCodeAt(id) === wanted[at]),
  );
  for (const score of scores) for (const id of found) ranks[id] += score[id];
  return found.sort((a, b) => ranks[b] - ranks[a]);
}

/**
 * @param {Meta} meta
 * @param {number} id
 */
async function resultFor(meta, id) {
  /** @type {Row[]} */
  const rows = await load(`rows/${Math.floor(id / meta.rowsPerPiece)}`);
  const [name, purl, version, status, tools, description, hasPage] = rows[id % meta.rowsPerPiece];
  const facts = [
    purl.slice(4, purl.indexOf("/")),
    version,
    ...(tools ? [plural(tools, "tool")] : []),
  ];
  return element(
    "li",
    { className: "card" },
    hasPage
      ? element("a", { href: `#${new URLSearchParams({ server: purl })}` }, name)
      : element("strong", {}, name),
    badge(status),
    element("p", {}, description),
    element("p", { className: "muted" }, facts.join(" · ")),
  );
}

/** @param {URLSearchParams} state */
async function searchView(state) {
  /** @type {Meta} */
  const meta = await load("meta");
  const count = element("p", { className: "muted", role: "status" });
  const list = element("ul", { className: "results" });
  const more = element("button", {}, "Show more");
  let newest = 0;

  /** @param {number} from How many results are shown already. */
  const show = async (from) => {
    const turn = ++newest;
    try {
      const found = await find(meta, state);
      const items = await Promise.all(
        found.slice(from, from + PAGE_SIZE).map((id) => resultFor(meta, id)),
      );
      if (turn !== newest) return;
      list.replaceChildren(...[...list.children].slice(0, from), ...items);
      count.textContent = plural(found.length, "package");
      more.hidden = found.length <= from + PAGE_SIZE;
      if (from) items[0]?.querySelector("a")?.focus();
    } catch {
      count.textContent = "The results could not be loaded.";
    }
  };
  /**
   * @param {string} key
   * @param {HTMLInputElement | HTMLSelectElement} control
   */
  const bound = (key, control) => {
    control.value = state.get(key) ?? "";
    control.oninput = () => {
      if (control.value) state.set(key, control.value);
      else state.delete(key);
      history.replaceState(null, "", `#${state}`);
      void show(0);
    };
    return control;
  };
  const filters = meta.facets.map(({ name, labels }) => {
    const options = [...labels]
      .sort()
      .map((value) => element("option", { value }, value.replaceAll("_", " ")));
    return bound(
      name,
      element(
        "select",
        { ariaLabel: name },
        element("option", { value: "" }, `Any ${name.toLowerCase()}`),
        ...options,
      ),
    );
  });
  const box = element("input", {
    type: "search",
    ariaLabel: "Search",
    placeholder: "Search names, descriptions and tools",
  });
  more.onclick = () => show(list.children.length);
  await show(0);
  return [
    element("h1", {}, "MCP servers"),
    bound("q", box),
    element("div", { className: "row" }, ...filters),
    count,
    list,
    more,
    meta.leftOut > 0 &&
      element(
        "p",
        { className: "muted" },
        `The dataset has ${plural(meta.leftOut, "more package")}.`,
      ),
  ];
}
