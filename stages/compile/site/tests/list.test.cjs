// The list: its search, its filters, its states, and its order beside the command line's.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { test } = require("node:test");
const { ROOT, PHONE, visit, sees, isAccessible } = require("./browser.cjs");
const { MARKUP } = require("./world.cjs");

const LIST = "catalog/index.html#";
const PAGE_SIZE = 25;

async function names(page) {
  await page.locator(".results[aria-busy=false]").waitFor({ state: "attached" });
  return page.locator(".results > li > :first-child").allTextContents();
}

async function search(page, query) {
  await page.getByRole("searchbox").fill(query);
  return names(page);
}

function fromCommandLine(...args) {
  const options = ["--catalog", ROOT, "--json", "--limit", `${PAGE_SIZE}`];
  const hits = execFileSync(process.env.MCP_PASSPORT, ["search", ...options, ...args]);
  return JSON.parse(hits).map((hit) => hit.package_name);
}

test("a question in everyday words finds its server first", async (t) => {
  const page = await visit(t, LIST);
  const answers = {
    "read a document of the harbour": "harbour-files",
    "how do I free up some space": "disk-sweeper",
    "delete a directory": "disk-sweeper",
    "counting my stock": "warehouse",
    "ware house": "warehouse",
    lantren: "old-lantern",
    lightho: "test.acme/lighthouse",
    "kiln-log-pro": "kiln-log-pro",
    天气: "hostile",
  };
  for (const [question, answer] of Object.entries(answers))
    assert.equal((await search(page, question))[0], answer, question);
  await sees(page, MARKUP);
  assert.equal(await page.locator("img").count(), 0);
});

test("the list and the command line give one order", async (t) => {
  const page = await visit(t, LIST);
  const queries = [
    ["list the firings", "read files", "Find STARS", "note for the harbour master", "seed"],
    ["padding", "filler-17", "filler 1", "the", "a log", "KILN_LOG", "pkg:npm/kiln-log"],
    ["shelfs", "recrod a sigthing", "trail guide", "tideheight", "sho", "make an entry, save it"],
    ["查询 tools", "天", "Ünïcödé list", "!!!", `${"x".repeat(41)} coins`, "constructor __proto__"],
  ];
  let results = 0;
  for (const query of queries.flat()) {
    const expected = fromCommandLine(query);
    assert.deepEqual(await search(page, query), expected, query);
    results += expected.length;
  }
  assert(results > 100, `${results} results were compared`);
  for (const query of ["", "list"]) {
    const filtered = await visit(t, `${LIST}q=${query}&registry=npm,pypi&status=complete`);
    const flags = ["--registry", "npm,pypi", "--status", "complete"];
    assert.deepEqual(await names(filtered), fromCommandLine(query, ...flags));
  }
});

test("each filter narrows the list, and stands in the address", async (t) => {
  const page = await visit(t, LIST);
  const cases = [
    ["Effect", "process", ["disk-sweeper"]],
    ["Finding", "command_injection", ["disk-sweeper"]],
    ["Advisory", "any", ["disk-sweeper", "free-coins"]],
    ["Advisory", "malware", ["free-coins"]],
    ["Starts", "no", fromCommandLine("--starts", "no").sort(), "old-lantern"],
    ["SDK", "mcp", fromCommandLine("--sdk", "mcp").sort(), "star-chart"],
    ["Grade", "D", fromCommandLine("--grade", "D").sort()],
    ["Status", "remote_only", ["test.acme/lighthouse"]],
  ];
  for (const [label, value, expected, member = expected[0]] of cases) {
    const menu = page.getByLabel(label, { exact: true });
    await menu.selectOption(value);
    assert.deepEqual((await names(page)).sort(), expected, label);
    assert(expected.includes(member), label);
    assert(page.url().endsWith(`#${label.toLowerCase()}=${value}`));
    await menu.selectOption("");
  }
  await page.getByLabel("Variable").fill("sweeper_token");
  await page.reload();
  assert.deepEqual(await names(page), ["disk-sweeper"]);
  assert.equal(await page.getByLabel("Variable").inputValue(), "sweeper_token");
  await sees(page, "high finding");
  await sees(page, "It can use the network, start programs");
  await isAccessible(page);
});

test("a result counts default tools and switched ones apart", async (t) => {
  await sees(await visit(t, `${LIST}q=warehouse`), "138 tools, and 1 more with other settings");
});

test("going back keeps the place in the list, and so does a reload", async (t) => {
  const page = await visit(t, `${LIST}q=padding`, PHONE);
  await page.getByRole("button", { name: "Show more" }).click();
  const link = page.locator(".results a").nth(40);
  await link.scrollIntoViewIfNeeded();
  const [name, top] = [await link.textContent(), await page.evaluate(() => scrollY)];
  assert(top > 1000);
  await link.click();
  await page.getByRole("heading", { name }).waitFor();
  for (const move of [() => page.goBack(), () => page.reload()]) {
    await move();
    await page.waitForFunction((top) => scrollY === top, top);
    await page.locator("a:focus", { hasText: name }).waitFor();
    assert.equal((await names(page)).length, 2 * PAGE_SIZE);
  }
  await isAccessible(page);
});

test("it says when it is loading, when that failed, and when nothing matches", async (t) => {
  const page = await visit(t, LIST);
  for (const piece of ["terms/*", "meta*"]) {
    let fail;
    const failure = new Promise((resolve) => (fail = resolve));
    await page.route(`**/data/${piece}`, (route) => failure.then(() => route.abort()));
    await page.goto("ecosystem-audit.html");
    await page.goto(`${LIST}q=lantern`, { waitUntil: "commit" });
    await sees(page, "Loading…");
    fail();
    await sees(page, "The list could not be loaded.");
    await page.unrouteAll({ behavior: "wait" });
    await page.getByRole("button", { name: "Try again" }).click();
    assert.deepEqual(await names(page), ["old-lantern"]);
  }
  await page.getByLabel("Registry").selectOption("npm");
  await sees(page, "No package matches with these filters.");
  await page.getByRole("button", { name: "Clear the filters" }).click();
  assert.deepEqual(await names(page), ["old-lantern"]);
  assert.deepEqual(await search(page, "zzzzzz"), []);
  await sees(page, "No package matches. Try other words.");
});

test("it works from disk and from the keyboard, and loads only what it needs", async (t) => {
  const page = await visit(t, `${LIST}q=lantern`, { fromDisk: true, ...PHONE });
  assert.deepEqual(await names(page), ["old-lantern"]);
  assert((await page.locator("script[src^='data/']").count()) <= 4);
  await page.getByRole("searchbox").focus();
  for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await page.getByRole("heading", { name: "old-lantern" }).waitFor();
});
