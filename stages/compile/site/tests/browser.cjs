// Gives a test file the site that build.cjs made in $SITE_ROOT, served on loopback, and $CHROMIUM.
//
//   test("…", async (t) => {
//     const page = await visit(t, "catalog/index.html#q=kiln", PHONE);
//     await sees(page, "kiln-log");
//     await isAccessible(page);
//   });
const assert = require("node:assert/strict");
const { once } = require("node:events");
const fs = require("node:fs/promises");
const http = require("node:http");
const path = require("node:path");
const { after, before } = require("node:test");
const { pathToFileURL } = require("node:url");
const axe = require("axe-core");
const { chromium } = require("playwright-core");

const ROOT = path.resolve(process.env.SITE_ROOT);
const REPORTS = path.join(ROOT, "reports");
const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript" };
const DESKTOP = { viewport: { width: 1100, height: 800 } };
const PHONE = { viewport: { width: 360, height: 700 } };

const server = http.createServer(async (request, response) => {
  const file = path.join(REPORTS, new URL(request.url, "http://site").pathname);
  const content = await fs.readFile(file).catch(() => null);
  response.writeHead(content ? 200 : 404, { "content-type": TYPES[path.extname(file)] ?? "" });
  response.end(content);
});
let browser;

before(async () => {
  await once(server.listen(0, "127.0.0.1"), "listening");
  const args = ["--disable-background-networking", "--disable-component-update", "--disable-sync"];
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args });
});

after(async () => {
  await browser?.close();
  server.close();
});

/**
 * Opens an address below `reports/`. The test fails if a script throws, or asks another site.
 * The options are those of a Playwright page, and `fromDisk`.
 */
async function visit(t, address, { fromDisk, ...options } = {}) {
  const site = fromDisk ? pathToFileURL(REPORTS) : `http://127.0.0.1:${server.address().port}`;
  const page = await browser.newPage({ ...DESKTOP, baseURL: `${site}/`, ...options });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error));
  page.on("request", (it) => it.url().startsWith(`${site}/`) || faults.push(it.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(address);
  return page;
}

/** Waits until the text is shown, on a page or within a locator. */
function sees(place, text) {
  return place.getByText(text).filter({ visible: true }).first().waitFor();
}

/** Nothing is wider than the window, and axe-core finds nothing serious. */
async function isAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => axe.run({ resultTypes: ["violations"] }));
  const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  assert.deepEqual(
    serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
    [],
  );
  assert(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "too wide");
}

module.exports = { ROOT, DESKTOP, PHONE, visit, sees, isAccessible };
