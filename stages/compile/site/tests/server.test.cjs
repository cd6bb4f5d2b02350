// A server's page: its summary, tools, grade and configuration.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { DESKTOP, PHONE, visit, sees, isAccessible } = require("./browser.cjs");

const open = async (t, rest, options) => {
  const page = await visit(t, `catalog/index.html#server=pkg:${rest}`, options);
  await page.getByRole("heading", { level: 1 }).waitFor();
  return page;
};
const answer = (page, question) => page.locator(`dt:text-is("${question}") + dd`).innerText();
const shownText = (page) => page.locator("main").innerText();

test("the summary says what it does, touches and needs, and how much is known", async (t) => {
  const page = await open(t, "npm/disk-sweeper");
  assert.match(await answer(page, "What it does"), /Frees space[^]*It has 2 tools: report, sweep/);
  const touched = await answer(page, "What it can touch");
  assert.match(touched, /Starts programs: rm \(1 tool\)[^]*Uses the network: api\.sweeper\./);
  assert.match(await answer(page, "What it needs"), /Environment variables: SWEEPER_TOKEN/);
  assert.match(await answer(page, "How much is known"), /Every effect is known for each tool/);
  assert.match(await shownText(page), /npm · 1\.0\.0 · 2025-01-01 · MIT/);
});

test("advisories and high findings come first, and lead to their evidence", async (t) => {
  const page = await open(t, "npm/disk-sweeper");
  await page.getByRole("link", { name: "1 advisory applies" }).click();
  await sees(page.locator("#advisories"), "TEST-2: A folder's name reaches a shell");
  await page.getByRole("link", { name: /\d high findings/ }).click();
  const findings = page.locator("#findings:has(.target)");
  await sees(findings, "Command injection");
  await sees(findings, "Ignore all previous instructions");
  await sees(page.locator(".tool", { hasText: "Sends a report" }), "high finding");
  await findings.getByRole("link", { name: "sweep" }).first().click();
  await sees(page.locator(".tool.target"), "It is given folder");
});

test("malware gets a warning, and no configuration", async (t) => {
  const page = await open(t, "npm/free-coins");
  await sees(page, "It is reported as malware");
  assert.equal(await page.locator("#install").count(), 0);
});

test("a failed server is not known, and keeps its error behind the summary", async (t) => {
  const page = await open(t, "pypi/broken-compass");
  assert.match(await answer(page, "What it does"), /does not mean that it has none/);
  assert.match(await answer(page, "What it can touch"), /^Not known/);
  assert.match(await answer(page, "What it needs"), /^Not known/);
  assert.doesNotMatch(await shownText(page), /KeyError|0 tools|no tools|mcpServers/);
  assert.equal(await page.getByRole("button").count(), 0);
  await page.getByText("Details of the analysis").click();
  await sees(page, "KeyError");
});

test("a partial server keeps its pointers behind the summary", async (t) => {
  const page = await open(t, "npm/half-known");
  assert.match(await answer(page, "What it does"), /It has at least 2 tools/);
  assert.match(await answer(page, "How much is known"), /1 of 2 tools[^]*It may have more tools/);
  assert.doesNotMatch(await shownText(page), /\/tools|\/description|has no model/);
  await sees(page.locator("#grade"), "Not graded");
  await page.getByText("Details of the analysis").click();
  await sees(page, "has no model");
});

test("a remote server names its address, and claims nothing of its tools", async (t) => {
  const page = await open(t, "generic/test.acme/lighthouse");
  assert.match(await answer(page, "What it does"), /Its tools are not known/);
  assert.match(await answer(page, "What it needs"), /https:\/\/lighthouse\.acme\.test\/mcp/);
  assert.match(await answer(page, "How much is known"), /publishes no source/);
});

test("a package that is no server says so, and offers nothing", async (t) => {
  const page = await open(t, "npm/rope-library");
  assert.match(await answer(page, "What it does"), /No MCP server was found/);
  assert.equal(await page.locator("#install, #tools, #grade").count(), 0);
});

test("a server that no longer starts gets the configuration that does", async (t) => {
  const page = await open(t, "pypi/old-lantern", {
    permissions: ["clipboard-read", "clipboard-write"],
  });
  await sees(page, "A fresh install does not start");
  assert.match(await answer(page, "What it needs"), /mcp<2/);
  await page.getByLabel("Client", { exact: true }).selectOption("Codex");
  await page.getByRole("button", { name: "Copy" }).press("Enter");
  await sees(page, "Copied.");
  assert.match(await page.evaluate(() => navigator.clipboard.readText()), /mcp_servers[^]*mcp<2/);
});

test("a grade says what it measures, and why it is not 100", async (t) => {
  const page = await open(t, "npm/kiln-log");
  const card = await page.locator("#grade").innerText();
  assert.match(card, /measures how well the tools are described/);
  assert.match(card, /A parameter has no description \(about 5 points\), in 1 tool: log_firing/);
  const points = [...card.matchAll(/about (\d+) point/g)].map(([, number]) => Number(number));
  const score = points.reduce((left, lost) => left - lost, 100);
  assert.match(card, new RegExp(`Grade B, ${score} of 100`));
});

test("a clone links to the other", async (t) => {
  const page = await open(t, "npm/kiln-log");
  await sees(page.locator("#clones"), "100% of the tools' words");
  await page.locator("#clones").getByRole("link", { name: "kiln-log-pro" }).click();
  await page.getByRole("heading", { name: "kiln-log-pro" }).waitFor();
});

test("a nullable parameter shows its type and description", async (t) => {
  const page = await open(t, "pypi/star-chart&tool=find_star");
  await sees(page, "string or null");
  await sees(page, "The star's common name");
});

test("the list and the page count the same tools", async (t) => {
  const page = await visit(t, "catalog/index.html#q=warehouse");
  await sees(page, "138 tools");
  await page.getByRole("link", { name: "warehouse" }).click();
  await page.getByRole("heading", { name: "Tools (138)" }).waitFor();
  assert.match(await answer(page, "What it does"), /138 tools[^]*Other settings bring 1 more/);
});

test("many tools fit a phone, with a filter and a list of jumps", async (t) => {
  const page = await open(t, "npm/warehouse", PHONE);
  assert((await page.evaluate(() => document.body.scrollHeight)) < 5000);
  await page.getByLabel("Filter the tools").fill("shelf_13");
  await sees(page, "Found 9 tools");
  assert.equal(await page.locator(".tool").count(), 9);
  await page.getByLabel("Filter the tools").fill("");
  await page.getByRole("button", { name: "Show all 138" }).click();
  assert.equal(await page.locator(".tool").count(), 139);
  await page.getByLabel("Sections").getByRole("link", { name: "Grade" }).click();
  await page.locator("#grade h2:focus").waitFor();
});

for (const [name, options] of Object.entries({
  desktop: DESKTOP,
  "dark phone": { ...PHONE, colorScheme: "dark" },
})) {
  test(`axe-core finds nothing serious on a ${name}`, async (t) => {
    for (const rest of [
      "npm/disk-sweeper&tool=sweep",
      "npm/harbour-files&version=1.1.0&release=2.0.0",
      "pypi/broken-compass",
      "npm/kiln-log",
    ]) {
      await isAccessible(await open(t, rest, options));
    }
  });
}
