// Shows the view that the address names: one server, the packages behind a figure, or the list.
/* global element, figureView, searchView, serverView */

/**
 * @param {URLSearchParams} state
 * @returns {Promise<Child[]>}
 */
function viewOf(state) {
  const purl = state.get("server");
  if (purl) return serverView(purl, state);
  return state.has("chart") ? figureView(state) : searchView(state);
}

/** @param {unknown} error */
function failureView(error) {
  return [
    element("h1", {}, "Nothing to show"),
    element("p", {}, error instanceof Error ? error.message : ""),
    element("p", {}, element("a", { href: "#" }, "All servers")),
  ];
}

/** @param {HTMLElement} place */
function moveTo(place) {
  place.tabIndex = -1;
  place.focus({ preventScroll: true });
  if (place.classList.contains("target")) place.scrollIntoView();
  else scrollTo(0, 0);
}

/** @param {boolean} isNavigation */
async function route(isNavigation) {
  const address = location.hash;
  const content = await viewOf(new URLSearchParams(address.slice(1))).catch(failureView);
  if (address !== location.hash) return;
  document.getElementById("view")?.replaceChildren(element("div", {}, ...content));
  const heading = /** @type {HTMLElement} */ (document.querySelector("h1"));
  document.title = `${heading.textContent} · MCP passports`;
  // A view marks the place that the address names.
  const target = /** @type {HTMLElement | null} */ (document.querySelector(".target"));
  // After a reload the browser would go back to where the window was, on a page of another height.
  history.scrollRestoration = target ? "manual" : "auto";
  if (target || isNavigation) moveTo(target ?? heading);
}

addEventListener("hashchange", () => route(true));
// A link to the address that is already shown changes nothing, but should still lead there.
addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest("a")?.href === location.href) void route(true);
});
void route(false);
