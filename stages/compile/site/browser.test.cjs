// Drives the catalog and the audit in headless Chromium.
// usage: node browser.test.cjs MCP_PASSPORT SAMPLES SCRATCH_FOLDER; screenshots go in the scratch folder.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const [binary, samples, root] = process.argv.slice(2);
const MARKUP = '</script><img src=x onerror="window.ran=1">';
const hash = `sha256:${"0".repeat(64)}`;

function writePassport(name, fields, tools) {
  const tool_signatures = tools.map((tool) => ({ canonical_hash: hash, ...tool }));
  const versions = [{ version: "1.0.0", toolset_canonical_hash: hash, tool_signatures }];
  const passport = {
    package_name: name,
    purl: `pkg:npm/${name}`,
    ecosystem: "npm",
    versions,
    ...fields,
  };
  fs.mkdirSync(path.join(root, "data/fingerprints"), { recursive: true });
  fs.writeFileSync(path.join(root, "data/fingerprints", `${name}.json`), JSON.stringify(passport));
}

async function main() {
  const inputSchema = { properties: { child: { $ref: "#" } } };
  const hostile = {
    description: `${MARKUP} 查询天气`,
    repository_url: "javascript:window.ran=1",
    sources_merged: [MARKUP],
  };
  writePassport("hostile", hostile, [
    { name: MARKUP, description: "hidden\u202etext", inputSchema },
  ]);
  for (let n = 0; n < 250; n++) writePassport(`filler-${n}`, { description: "Padding" }, []);
  execFileSync(binary, ["sync", "--from", samples, "--root", root], { stdio: "ignore" });

  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--disable-background-networking"],
  });
  const page = await browser.newPage({ viewport: { width: 1100, height: 800 } });
  const [errors, requests] = [[], []];
  page.on("pageerror", (error) => errors.push(error));
  page.on("request", (request) => requests.push(request.url()));
  const open = (file) => page.goto(pathToFileURL(path.join(root, "reports")) + file);
  const sees = (text) => page.getByText(text).filter({ visible: true }).first().waitFor();
  const shoot = (name) => page.screenshot({ path: path.join(root, `${name}.png`), fullPage: true });
  const fitsWidth = async () =>
    assert(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));

  await open("/catalog/index.html#q=sighting");
  await page.getByRole("link", { name: "sample-field-notes" }).click();
  await sees("record_sighting");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await sees('"mcpServers"');
  await page.getByText("record_sighting").click();
  await sees("Common or scientific name");
  await page.getByText("since 1.0.0").click();
  assert.match(
    (await page.locator("ins").first().waitFor(),
    await page.locator("ins").allTextContents()).join(),
    /shared/,
  );
  await shoot("server");
  await page.setViewportSize({ width: 360, height: 700 });
  await fitsWidth();
  await shoot("phone");

  await open("/catalog/index.html#q=天气");
  await page.getByRole("link", { name: "hostile" }).click();
  await sees("U+202E");
  await page.locator("summary code").first().click();
  await page.getByText("child").click();
  await page.getByText("child").nth(1).waitFor();
  assert.equal(await page.locator("img, a[href^=javascript]").count(), 0);
  assert.equal(await page.evaluate(() => window.ran), undefined);

  await open("/ecosystem-audit.html");
  await sees(MARKUP);
  await fitsWidth();
  await page.setViewportSize({ width: 1100, height: 800 });
  await shoot("audit");
  assert.deepEqual([errors, requests.filter((url) => !url.startsWith("file:"))], [[], []]);
  await browser.close();
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
