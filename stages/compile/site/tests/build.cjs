// Builds the site under test: `sync` reads the samples, and world.cjs from the mock registry.
// usage: node build.cjs MCP_PASSPORT MOCK_REGISTRY ROOT
const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const path = require("node:path");
const { createInterface } = require("node:readline");
const { releases, official, advisories, passports } = require("./world.cjs");

const [program, mockRegistry, root] = process.argv.slice(2);
const SAMPLES = path.join(__dirname, "../../../../data/samples");

function write(name, value) {
  const file = path.join(root, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, JSON.stringify(value));
  return file;
}

async function main() {
  for (const it of passports) write(`data/fingerprints/${it.package_name}.json`, it);
  for (const it of advisories) write(`advisories/${it.id}.json`, it);
  const mock = spawn(mockRegistry, [write("world.json", { releases, official })]);
  try {
    const [endpoints] = await once(createInterface(mock.stdout), "line");
    const purls = new Set(releases.map(({ source, name }) => `pkg:${source}/${name}`));
    const options = [
      ["--root", root, "--from", SAMPLES, "--package", ...purls, "--source", "official"],
      ["--advisories", path.join(root, "advisories"), "--only-endpoints"],
      endpoints.split(" ").flatMap((endpoint) => ["--endpoint", endpoint]),
    ];
    execFileSync(program, ["sync", ...options.flat()], { stdio: "inherit" });
  } finally {
    mock.stdin.end();
  }
}

main();
