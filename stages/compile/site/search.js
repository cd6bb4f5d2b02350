// The list of servers. The address holds the query and the filters, and its entry in the browser's
// history holds the place in the list.
/* global load, element, plural, rank, resultFor, chosenFilters, filterPanel */
/* exported searchView */

/**
 * @typedef {Index & {rowsPerPiece: number, filters: Filter[], leftOut: number}} Meta
 * @typedef {{shown: number, top: number, focused: number}} PlaceInList
 */

const PAGE_SIZE = 25;
/** Safari refuses more than 100 changes of the history in 10 seconds. */
const REMEMBER_AFTER_MS = 150;

class ServerList {
  box = element("input", {
    type: "search",
    ariaLabel: "Search",
    placeholder: "What should it do? Try: read a file",
  });
  panel = element("div", {});
  status = element("p", { className: "muted", role: "status" });
  remedy = element("button", { hidden: true });
  list = element("ul", { className: "results" });
  more = element("button", { hidden: true }, "Show more");
  leftOut = element("p", { className: "muted" });
  /** Counts the searches, so that a slow one cannot replace a later one's results. */
  turn = 0;

  /** @param {URLSearchParams} state */
  constructor(state) {
    this.state = state;
    this.address = location.hash;
    this.box.value = state.get("q") ?? "";
    this.box.oninput = () => this.choose("q", this.box.value);
    this.more.onclick = () => this.showMore();
    this.list.onclick = () => this.rememberPlace();
    let timer = 0;
    window.onscroll = () => {
      clearTimeout(timer);
      timer = setTimeout(() => this.rememberPlace(), REMEMBER_AFTER_MS);
    };
  }

  /**
   * @param {string} key
   * @param {string} value
   */
  choose(key, value) {
    if (value) this.state.set(key, value);
    else this.state.delete(key);
    history.replaceState(null, "", `#${this.state}`);
    this.address = location.hash;
    void this.show(PAGE_SIZE);
  }

  /** @param {number} limit */
  async show(limit) {
    const turn = ++this.turn;
    this.report("Loading…");
    this.list.ariaBusy = "true";
    const results = await this.results(limit).catch(() => null);
    if (turn !== this.turn) return;
    this.list.ariaBusy = "false";
    this.list.replaceChildren(...(results?.items ?? []));
    this.more.hidden = !results || results.total <= limit;
    if (!results) this.report("The list could not be loaded.", "Try again", () => this.show(limit));
    else if (results.total) this.report(plural(results.total, "package"));
    else if (!results.filters.length) this.report("No package matches. Try other words.");
    else {
      const clear = () => this.clearFilters(results.filters.map(([name]) => name));
      this.report("No package matches with these filters.", "Clear the filters", clear);
    }
  }

  /** @param {number} limit */
  async results(limit) {
    /** @type {Meta} */
    const meta = await load("meta");
    if (!this.panel.hasChildNodes())
      this.panel.append(filterPanel(meta.filters, this.state, this.choose.bind(this)));
    if (meta.leftOut)
      this.leftOut.textContent = `The dataset has ${plural(meta.leftOut, "more package")}.`;
    const filters = chosenFilters(meta.filters, this.state);
    const { total, best } = await rank(meta, this.state.get("q") ?? "", filters, limit);
    const items = await Promise.all(best.map((id) => resultFor(meta, id)));
    return { total, items, filters };
  }

  /**
   * @param {string} text
   * @param {string} [remedy]
   * @param {() => unknown} [onclick]
   */
  report(text, remedy, onclick) {
    this.status.textContent = text;
    Object.assign(this.remedy, { hidden: !remedy, textContent: remedy, onclick });
  }

  /** @param {string[]} names */
  clearFilters(names) {
    this.panel.replaceChildren();
    for (const name of names) this.choose(name, "");
    this.box.focus();
  }

  async showMore() {
    const shown = this.list.children.length;
    await this.show(shown + PAGE_SIZE);
    this.list.children[shown]?.querySelector("a")?.focus();
    this.rememberPlace();
  }

  isShown() {
    return this.list.isConnected && location.hash === this.address;
  }

  rememberPlace() {
    const items = [...this.list.children];
    if (!this.isShown() || !items.length) return;
    const focused = items.findIndex((item) => item.contains(document.activeElement));
    history.replaceState({ shown: items.length, top: scrollY, focused }, "");
  }

  /** @param {PlaceInList | null} place */
  async returnTo(place) {
    await this.show(Math.max(place?.shown ?? 0, PAGE_SIZE));
    // By the next frame the router has put the view in, and moved to its top.
    await new Promise(requestAnimationFrame);
    if (!place || !this.isShown()) return;
    this.list.children[place.focused]?.querySelector("a")?.focus({ preventScroll: true });
    scrollTo(0, place.top);
  }
}

/** @param {URLSearchParams} state */
async function searchView(state) {
  const servers = new ServerList(state);
  void servers.returnTo(history.state);
  const { box, panel, status, remedy, list, more, leftOut } = servers;
  return [element("h1", {}, "MCP servers"), box, panel, status, remedy, list, more, leftOut];
}
