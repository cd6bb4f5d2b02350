"""Writes the made-up inputs of one size for the benchmark of interfaces."""

import io
import json
import random
import sys
import tarfile
from dataclasses import dataclass
from itertools import accumulate, cycle, islice
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Size:
    passports: int
    releases: int
    tools: int
    servers: int


SIZES = {
    "small": Size(passports=1_000, releases=20, tools=5, servers=5),
    "large": Size(passports=50_000, releases=2_000, tools=500, servers=200),
}
# The peer is slow to write passports, so the rest are these under other names.
DISTINCT_PASSPORTS = 1_000
RELEASES_PER_PACKAGE = 4
TOOLS_PER_RELEASE = 15
ZOD_TYPES = {"string": "z.string()", "integer": "z.number().int()", "boolean": "z.boolean()"}
SERVER = """import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server = new McpServer({ name: "made-up", version: "1.0.0" });
%s
await server.connect(new StdioServerTransport());
"""
REGISTRATION = """server.registerTool("%(name)s", {
  description: "%(description)s",
  inputSchema: { %(shape)s },
}, async (input) => {
  const reply = await fetch("https://example.com/%(name)s?" + new URLSearchParams(input));
  return { content: [{ type: "text", text: await reply.text() }] };
});
"""

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
WORDS = [
    first + second + third
    for first in SYLLABLES
    for second in SYLLABLES
    for third in ("", "n", "sk", "rt")
]
random.Random(0).shuffle(WORDS)
# Word frequencies follow Zipf's law, as in real text.
CUMULATIVE_WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def words(chance: random.Random, count: int) -> list[str]:
    return chance.choices(WORDS, cum_weights=CUMULATIVE_WEIGHTS, k=count)


def invent_tool(chance: random.Random) -> Json:
    properties = {
        name: {
            "type": chance.choice(["string", "integer", "boolean"]),
            "description": " ".join(words(chance, 6)),
        }
        for name in words(chance, chance.randint(0, 5))
    }
    return {
        "name": "_".join(words(chance, 3)),
        "description": " ".join(words(chance, chance.randint(5, 30))),
        "inputSchema": {
            "type": "object",
            "properties": properties,
            "required": list(properties)[:1],
        },
    }


def passport_text(chance: random.Random, name: str, tools: list[Json]) -> str:
    """As the peer writes one, with one to three releases."""
    from mcp_fingerprints.canonicalizer import build_version_fingerprint
    from mcp_fingerprints.models import ServerPackageSpec

    ages = range(chance.randint(1, 3))
    versions = tuple(build_version_fingerprint(f"1.{9 - age}.0", tools[age:]) for age in ages)
    description = " ".join(words(chance, 12))
    passport = ServerPackageSpec(
        name, f"pkg:npm/{name}", "npm", description=description, versions=versions
    )
    return json.dumps(passport.to_dict(), indent=2)


def write_passports(chance: random.Random, folder: Path, count: int) -> None:
    """Also writes `wanted.json`, the tools of the one that is named wanted-mcp."""
    passports = folder / "passports"
    passports.mkdir()

    def toolset() -> list[Json]:
        return [invent_tool(chance) for _ in range(chance.randint(4, 34))]

    wanted = toolset()
    (folder / "wanted.json").write_text(json.dumps(wanted))
    (passports / "wanted-mcp.json").write_text(passport_text(chance, "wanted-mcp", wanted))
    texts = [passport_text(chance, "NAME", toolset()) for _ in range(DISTINCT_PASSPORTS)]
    for number, text in enumerate(islice(cycle(texts), count - 1)):
        name = f"{words(chance, 1)[0]}-mcp-{number}"
        (passports / f"{name}.json").write_text(text.replace("NAME", name))


def registration(tool: Json) -> str:
    schema = tool["inputSchema"]
    shape = ", ".join(
        f'{name}: {ZOD_TYPES[field["type"]]}.describe("{field["description"]}")'
        + ("" if name in schema["required"] else ".optional()")
        for name, field in schema["properties"].items()
    )
    return REGISTRATION % {**tool, "shape": shape}


def write_archive(path: Path, name: str, version: str, tools: list[Json]) -> None:
    manifest = {
        "name": name,
        "version": version,
        "type": "module",
        "bin": {name: "index.js"},
        "dependencies": {"@modelcontextprotocol/sdk": "^1.20.0", "zod": "^3.25.0"},
    }
    source = SERVER % "".join(map(registration, tools))
    with tarfile.open(path, "w:gz") as archive:
        for file, text in {"package.json": json.dumps(manifest), "index.js": source}.items():
            entry = tarfile.TarInfo(f"package/{file}")
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))


def distinct_tools(chance: random.Random, count: int) -> list[Json]:
    tools = [invent_tool(chance) for _ in range(count)]
    return [{**tool, "name": f"{tool['name']}_{number}"} for number, tool in enumerate(tools)]


def reworded(chance: random.Random, tools: list[Json]) -> list[Json]:
    """About one in five gets another description."""
    return [
        {**tool, "description": " ".join(words(chance, 15))} if chance.random() < 0.2 else tool
        for tool in tools
    ]


def write_releases(chance: random.Random, folder: Path, size: Size) -> None:
    """Also writes `config.json`, which names some of them as a client would."""
    (folder / "releases").mkdir()
    servers = {}
    for number in range(size.releases // RELEASES_PER_PACKAGE):
        name = f"{words(chance, 1)[0]}-server-{number}"
        tools = distinct_tools(chance, TOOLS_PER_RELEASE)
        for minor in range(RELEASES_PER_PACKAGE):
            tools = reworded(chance, tools)
            write_archive(folder / "releases" / f"{name}-{minor}.tgz", name, f"1.{minor}.0", tools)
        if number < size.servers:
            servers[name] = {"command": "npx", "args": ["-y", f"{name}@1.1.0"]}
    (folder / "config.json").write_text(json.dumps({"mcpServers": servers}))


def write_server(chance: random.Random, folder: Path, count: int) -> None:
    tools = distinct_tools(chance, count)
    write_archive(folder / "old.tgz", "one-mcp", "1.0.0", reworded(chance, tools))
    write_archive(folder / "new.tgz", "one-mcp", "1.1.0", tools)
    (folder / "tools.json").write_text(json.dumps({"tools": tools}))


def main() -> None:
    size, folder = SIZES[sys.argv[1]], Path(sys.argv[2])
    folder.mkdir(parents=True)
    chance = random.Random(1)
    write_server(chance, folder, size.tools)
    write_releases(chance, folder, size)
    write_passports(chance, folder, size.passports)


if __name__ == "__main__":
    main()
