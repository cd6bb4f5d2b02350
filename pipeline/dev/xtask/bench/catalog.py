"""Time the commands on a folder of passports, beside mcp-fingerprints."""

import json
import os
import random
import shutil
import sys
import tempfile
from itertools import accumulate
from pathlib import Path
from typing import Any

from mcp_fingerprints.canonicalizer import build_version_fingerprint
from mcp_fingerprints.models import ServerPackageSpec

from measure import Command, Cost, median, once, option_parser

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


def invent_tool(chance: random.Random) -> dict[str, Any]:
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


def generate(folder: Path, count: int) -> None:
    """Passports as the peer writes them: about 37 tools each, over one to three releases."""
    chance = random.Random(1)
    (folder / "passports").mkdir(parents=True)
    for number in range(count):
        name = f"{words(chance, 1)[0]}-mcp-{number}" if number != count // 2 else "wanted-mcp"
        tools = [invent_tool(chance) for _ in range(chance.randint(4, 34))]
        releases = range(chance.randint(1, 3))
        versions = tuple(
            build_version_fingerprint(f"1.{9 - age}.0", tools[age:]) for age in releases
        )
        description = " ".join(words(chance, 12))
        passport = ServerPackageSpec(
            name, f"pkg:npm/{name}", "npm", description=description, versions=versions
        )
        (folder / "passports" / f"{name}.json").write_text(json.dumps(passport.to_dict(), indent=2))
        if name == "wanted-mcp":
            (folder / "tools.json").write_text(json.dumps(tools))


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("count", type=int, help="how many passports")
    parser.add_argument(
        "--keep", type=Path, help="a folder in which to keep the generated passports for next time"
    )
    parser.add_argument("--generate-only", action="store_true")
    parser.add_argument("--no-peer", action="store_true")
    args = parser.parse_args()
    scratch = Path(tempfile.mkdtemp())
    folder = (args.keep or scratch / "set").resolve()
    if not folder.exists():
        generate(folder, args.count)
    if args.generate_only:
        return
    os.environ["MCP_PASSPORT_CACHE"] = str(scratch / "cache")
    ours = args.binaries.resolve() / "mcp-passport"
    peer = Path(sys.executable).with_name("mcp-fingerprints")
    passports = folder / "passports"

    def cold(program: Path, command: Command) -> Cost:
        for cache in ("cache", "data"):
            shutil.rmtree(scratch / cache, ignore_errors=True)
        return once([program, *command], scratch)

    def warm(command: Command) -> Cost:
        return median(5, lambda _: once([ours, *command], scratch))

    print(
        "| Job | CPU | Wall | Memory | Peer's CPU | Wall | Memory |\n"
        "|---|---:|---:|---:|---:|---:|---:|"
    )
    bulk: list[Command] = [["validate", "--dir", passports], ["snapshot", "--data-dir", passports]]
    for command in bulk:
        theirs = "| |" if args.no_peer else cold(peer, command)
        print(f"| `{command[0]}`, cold | {cold(ours, command)} | {theirs} |", flush=True)
    print(
        f"| `build-index` | {once([ours, 'build-index', '--dir', passports])} | | | |", flush=True
    )
    (index,) = (scratch / "cache" / "indexes").iterdir()
    lookups: list[Command] = [
        ["search", f"{WORDS[40]} {WORDS[900]}"],
        ["match", "-i", folder / "tools.json"],
        ["export-config", "wanted-mcp"],
    ]
    for command in lookups:
        theirs = "| |" if args.no_peer else once([peer, *command, "--dir", passports], scratch)
        print(f"| `{command[0]} --dir` | {warm([*command, '--dir', passports])} | {theirs} |")
        print(
            f"| `{command[0]} --catalog` | {warm([*command, '--catalog', index])} | | | |",
            flush=True,
        )
    shutil.rmtree(scratch)


if __name__ == "__main__":
    main()
