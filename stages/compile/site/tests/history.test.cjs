// A server's releases and their changes, and the links that reopen them.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { PHONE, visit, sees } = require("./browser.cjs");

const open = (t, rest, options) => visit(t, `catalog/index.html#server=pkg:npm/${rest}`, options);
const release = (page, version) =>
  page.locator(`.release:has(> summary strong:text-is("${version}"))`);
const group = (page, tool) => page.locator(`.group:has(> summary code:text-is("${tool}"))`);

/** After a reload, the place is open and its start is in the window, below the list of jumps. */
async function reopens(page, place) {
  await page.reload();
  await place.and(page.locator(".target")).waitFor();
  const { y } = await place.boundingBox();
  const jumps = await page.getByLabel("Sections").boundingBox();
  assert(y >= jumps.y + jumps.height && y < page.viewportSize().height - 50, `it is at ${y}`);
}

test("opening a release changes the address, which reopens it", async (t) => {
  const page = await open(t, "harbour-files", PHONE);
  const card = release(page, "1.1.0");
  await card.getByText("2025-01-01").click();
  assert.match(page.url(), /&release=1\.1\.0$/);
  await reopens(page, card);
  await sees(card, "Withdrawn: It loses notes");
  await card.getByText("2025-01-01").click();
  assert.doesNotMatch(page.url(), /release=/);
});

test("a tool far down a long list has a link", async (t) => {
  const page = await open(t, "warehouse", PHONE);
  await page.getByLabel("Filter the tools").fill("count_shelf_99");
  const card = page.locator(".tool", { hasText: "count_shelf_99" });
  await card.locator("summary").press("Enter");
  await reopens(page, card);
  await sees(card, "Parameters");
});

test("a small change in a closed group has a link", async (t) => {
  const page = await open(t, "harbour-files&release=2.0.0", PHONE);
  await group(page, "read_9").locator("summary").click();
  const change = group(page, "read_9").locator(".change", { hasText: "destructiveHint" });
  await change.getByRole("link").click();
  assert.match(page.url(), /&release=2\.0\.0&change=\w+$/);
  await reopens(page, change);
});

test("a release in a later piece of a long history has a link", async (t) => {
  const page = await open(t, "long-voyage");
  await page.getByRole("button", { name: "Show older releases" }).click();
  await page.getByRole("button", { name: "Show older releases" }).click();
  await release(page, "1.1.0").locator("summary").click();
  await reopens(page, release(page, "1.1.0"));
  await release(page, "1.1.0").getByRole("link", { name: "The page of 1.1.0" }).click();
  await sees(page, "Plans a passage of 1 legs");
});

test("changes are grouped by tool, the worst first, with before and after", async (t) => {
  const page = await open(t, "harbour-files&release=2.0.0");
  await group(page, "archive").waitFor();
  const groups = await page.locator(".group > summary").allInnerTexts();
  assert.match(groups[0], /^archive 2 changes\s*high\s*breaking/);
  assert.match(groups[1], /^write_note 2 changes\s*medium\s*breaking/);
  assert.equal(groups.filter((text) => text.startsWith("read_")).length, 12);
  const shown = await page.locator(".change").allInnerTexts();
  assert.equal(shown.length, 4);
  assert.match(shown[0], /readOnlyHint changed[^]*hint flipped\s+Before\s+true\s+After\s+false/);
  assert.match(shown[1], /Before\s+Lists the old documents\.\s+After\s+Lists the oldest documents/);
  assert.match(shown[2], /Parameter mode: removed/);
});

test("a hint that is stated for the first time has not flipped", async (t) => {
  const page = await open(t, "harbour-files&release=2.0.0");
  await group(page, "read_0").locator("summary").click();
  await sees(group(page, "read_0"), "readOnlyHint now stated");
  const text = await group(page, "read_0").innerText();
  assert.match(text, /readOnlyHint now stated\s+Before\s+not stated\s+After\s+true/);
  assert.doesNotMatch(text, /flipped|medium/);
});

test("an old release says so, with its withdrawal and advisory", async (t) => {
  const page = await open(t, "harbour-files&version=1.1.0");
  await sees(page, "This is an old release");
  await sees(page, "This release was withdrawn (deprecated): It loses notes");
  await sees(page, "fixed in 2.0.0");
  assert.equal(await page.locator("#install").count(), 0);
  await page.getByRole("link", { name: "The latest is 2.0.0" }).click();
  await sees(page, "No published advisory applies");
  assert.equal(await page.locator(".notice").count(), 0);
});

test("a release or a package that is not there is named as missing", async (t) => {
  await sees(await open(t, "harbour-files&version=9"), "The catalog has no such release");
  await sees(await open(t, "nowhere"), "It is not in this catalog");
});
