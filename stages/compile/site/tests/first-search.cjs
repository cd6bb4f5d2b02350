// usage: first-search.cjs URL
//
// Opens a search of the web catalog in a fresh Chromium, and prints what the page has cost by the
// time that its first result shows.
const { chromium } = require("playwright-core");

async function main() {
  const args = ["--disable-background-networking", "--disable-component-update", "--disable-sync"];
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args });
  try {
    const page = await browser.newPage();
    const session = await page.context().newCDPSession(page);
    await session.send("Performance.enable", { timeDomain: "threadTicks" });
    const started = performance.now();
    await page.goto(process.argv[2]);
    await page.waitForSelector(".results li");
    const wall = (performance.now() - started) / 1000;
    const { metrics } = await session.send("Performance.getMetrics");
    const metric = Object.fromEntries(metrics.map(({ name, value }) => [name, value]));
    const mebibytes = metric.JSHeapTotalSize / 2 ** 20;
    console.log(JSON.stringify({ cpu: metric.TaskDuration, wall, mebibytes }));
  } finally {
    await browser.close();
  }
}

void main();
