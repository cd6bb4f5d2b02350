// Shows the view that the address names: `#q=...` for the list, `#server=PURL` for one server.
/* global element, searchView, serverView */

/** @param {boolean} isNavigation */
async function route(isNavigation) {
  const address = location.hash;
  const state = new URLSearchParams(address.slice(1));
  const purl = state.get("server");
  /** @type {Child[]} */
  const content = await (purl ? serverView(purl, state.get("version")) : searchView(state)).catch(
    (error) => [
      element("h1", {}, "Nothing to show"),
      element("p", {}, error instanceof Error ? error.message : ""),
    ],
  );
  if (address !== location.hash) return;
  document.getElementById("view")?.replaceChildren(element("div", {}, ...content));
  const heading = /** @type {HTMLElement} */ (document.querySelector("h1"));
  document.title = `${heading.textContent} · MCP passports`;
  if (isNavigation) {
    heading.tabIndex = -1;
    heading.focus();
    scrollTo(0, 0);
  }
}

addEventListener("hashchange", () => route(true));
void route(false);
