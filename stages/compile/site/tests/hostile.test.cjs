// Text from a package stays text.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { visit, sees } = require("./browser.cjs");
const { MARKUP } = require("./world.cjs");

test("on a server's page, opened from disk", async (t) => {
  const page = await visit(t, "catalog/index.html#server=pkg:npm/hostile", { fromDisk: true });
  await sees(page, "U+202E");
  await page.locator("summary", { hasText: MARKUP }).click();
  await page.locator("summary", { hasText: "child" }).click();
  await page.locator("summary", { hasText: "child" }).nth(1).waitFor();
  assert.equal(await page.locator("img, a[href^=javascript]").count(), 0);
  assert.equal(await page.evaluate(() => window.ran), undefined);
});

test("in the audit", async (t) => {
  const page = await visit(t, "ecosystem-audit.html");
  await sees(page, MARKUP);
  assert.equal(await page.locator("img").count(), 0);
});
