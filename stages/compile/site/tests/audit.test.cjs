// The audit: its summary, its links, and figures that do not mislead.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { DESKTOP, PHONE, visit, sees, isAccessible } = require("./browser.cjs");

const AUDIT = "ecosystem-audit.html";
const card = (page, title) => page.locator(`section:has(> h3:text-is("${title}"))`);

async function chart(page, title) {
  const rows = await card(page, title).locator("tr").allInnerTexts();
  return rows.map((row) =>
    row
      .split(/\s*\t\s*/)
      .filter(Boolean)
      .slice(0, 2)
      .join(" = "),
  );
}

async function packagesBehind(page, link) {
  await link.click();
  await sees(page, "counted in the audit");
  const names = await page.locator(".results > li a").allInnerTexts();
  await page.goBack();
  return names;
}

test("it opens with its findings in sentences, each linked to its servers", async (t) => {
  const page = await visit(t, AUDIT);
  assert.equal(await page.locator("h2").first().innerText(), "Summary");
  const behind = (words) =>
    packagesBehind(page, page.locator("li", { hasText: words }).getByRole("link").first());
  assert.deepEqual(await behind("can no longer start"), ["old-lantern"]);
  assert.deepEqual(await behind("contradicts a hint"), ["disk-sweeper"]);
  assert.deepEqual(await behind("high finding"), ["disk-sweeper"]);
  assert.deepEqual(await behind("An advisory"), ["disk-sweeper", "free-coins"]);
  assert((await behind("can use the network")).includes("disk-sweeper"));
  assert((await behind("there is a clone")).includes("kiln-log-pro"));
});

test("every figure lists as many packages as it counts", async (t) => {
  const page = await visit(t, AUDIT);
  const figures = await page.locator(".chart:has(a)").evaluateAll((charts) =>
    charts.flatMap((chart) =>
      [...chart.querySelectorAll("tr:has(a)")].map((row) => ({
        hash: row.querySelector("a").hash,
        label: row.cells[0].textContent,
        number: Number(row.cells[2].textContent),
        countsPackages: /servers|packages/.test(chart.caption.textContent),
      })),
    ),
  );
  assert(figures.length > 50);
  const numbers = await page.locator(".chart tr:not(:has(a)) td:nth-of-type(2)").allInnerTexts();
  assert.deepEqual([...new Set(numbers)], ["0"]);
  await page.goto("catalog/index.html#chart=total&figure=all");
  for (const { hash, label, number, countsPackages } of figures) {
    const text = await page.evaluate(async (hash) => {
      const view = await figureView(new URLSearchParams(hash.slice(1)));
      return view.slice(0, 2).map((part) => part.textContent);
    }, hash);
    assert(text[0].endsWith(`: ${label}`), hash);
    const listed = parseInt(text[1]);
    assert(countsPackages ? listed === number : listed > 0 && listed <= number, hash);
  }
});

test("its totals are the catalog's", async (t) => {
  const page = await visit(t, AUDIT);
  const scope = await page.locator("#summary + p").innerText();
  const [all, servers, none, unread] = [...scope.matchAll(/(\d+) (package|server)/g)].map(
    ([, number]) => Number(number),
  );
  assert.equal(servers + none + unread, all);
  await page.locator("#summary + p a").first().click();
  const more = page.getByRole("button", { name: "Show more" });
  for (let shown = 25; shown < all; shown += 25) await more.click();
  await page
    .locator(".results > li")
    .nth(all - 1)
    .waitFor();
  const listed = (await page.locator(".results").innerText()).matchAll(/· (\d+) tools?\b/g);
  const tools = [...listed].reduce((sum, [, number]) => sum + Number(number), 0);
  assert.match(scope, new RegExp(`with ${tools} tools`));
  await page.getByRole("link", { name: "MCP passports" }).click();
  await page.getByRole("searchbox").waitFor();
  await sees(page, `${all} packages`);
});

test("the charts of one section have one base, and state it", async (t) => {
  const page = await visit(t, AUDIT);
  const parts = await page
    .locator("h2, caption")
    .evaluateAll((all) => all.map((it) => (it.tagName === "H2" ? "#" : it.textContent)));
  assert.equal(parts.filter((part) => part !== "#").length, await page.locator(".chart").count());
  for (const [at, part] of parts.entries()) {
    if (part === "#") continue;
    assert.match(part, /^Shares of \d+ \w+$/);
    assert(["#", part].includes(parts[at - 1]), `${parts[at - 1]} beside ${part}`);
  }
});

test("a hint that is stated as false does not count as true", async (t) => {
  const page = await visit(t, AUDIT);
  const hints = card(page, "Tools by what their hints say");
  const behind = (name) => packagesBehind(page, hints.getByRole("link", { name }));
  assert((await behind("destructiveHint: false")).includes("harbour-files"));
  const rows = await chart(page, "Tools by what their hints say");
  const number = (label) => Number(rows.find((row) => row.startsWith(label)).split(" = ")[1]);
  assert(number("destructiveHint: false") >= 12 && number("destructiveHint: true") < 12);
});

test("grades are in order", async (t) => {
  const rows = await chart(await visit(t, AUDIT), "Servers by grade");
  assert.equal(rows.map((row) => row.split(" = ")[0]).join(), "A,B,C,D,F,not graded");
});

test("the most severe changes have the breaking ones, and link to them", async (t) => {
  const page = await visit(t, AUDIT);
  const row = card(page, "The most severe changes").locator("tr", { hasText: "harbour-files" });
  assert.match(await row.innerText(), /high\s+breaking\s+1\.1\.0 → 2\.0\.0\s+2025-01-01/);
  await row.getByRole("link", { name: "tool archive" }).click();
  await sees(page.locator(".change.target"), "readOnlyHint changed");
});

test("it explains its terms where it uses them, and states its accuracy", async (t) => {
  const page = await visit(t, AUDIT);
  await sees(card(page, "Servers by grade"), "how well the tools are described");
  await sees(card(page, "Servers by poisoning finding"), "Poisoning is");
  await sees(card(page, "Updates by what they changed"), "A breaking change can fail a call");
  await sees(card(page, "The largest families"), "kiln-log, kiln-log-pro");
  await page.locator("#summary + p").getByRole("link", { name: "Method and accuracy" }).click();
  await page.locator("h2:target").waitFor();
  const accuracy = await page.getByRole("group", { name: /^Accuracy/ }).allInnerTexts();
  assert.equal(accuracy.filter((table) => /Exact[^]*\d%/.test(table)).length, 2);
});

test("axe-core finds nothing serious in it, or in a figure's list", async (t) => {
  await isAccessible(await visit(t, AUDIT, DESKTOP));
  const page = await visit(t, AUDIT, { ...PHONE, colorScheme: "dark" });
  await isAccessible(page);
  await page.locator("#summary + p a").first().click();
  await sees(page, "counted in the audit");
  await isAccessible(page);
});
