"""Time every interface on a small and a large input, beside mcp-fingerprints."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from inputs import SIZES, WORDS
from loopback import serving
from measure import Command, Cost, once, option_parser, typical

HERE = Path(__file__).parent
ROOT = HERE.parents[3]
MODULE = ROOT / "toolkit" / "python" / "mcp_passport"
PEER = Path(sys.executable).with_name("mcp-fingerprints")
STAGES = ["crawl", "fetch", "extract", "canonicalize", "validate", "compile"]
QUERY = f"{WORDS[40]} {WORDS[900]}"
DECOMPRESS = """for f; do
    case "$f" in *.whl | *.zip) unzip -p "$f" ;; *) gzip -dc "$f" ;; esac || exit
done"""
FIRST_SEARCH = """source pipeline/dev/xtask/tools.sh
node_tools
CHROMIUM=$(chromium_path) node stages/compile/site/tests/first-search.cjs "$1"
"""

Measure = Callable[[], Cost]


@dataclass(frozen=True)
class Job:
    name: str
    # The field of `inputs.Size` that its work depends on.
    unit: str
    ours: Measure
    peers: Measure | None = None


def afresh(command: Command, *leftovers: str) -> Measure:
    """Measures a command without the folders that its last run left."""

    def run() -> Cost:
        for folder in leftovers:
            shutil.rmtree(folder, ignore_errors=True)
        return once(command)

    return run


def building(program: Path) -> Iterator[Job]:
    """Leaves a dataset in `root`."""
    sync: Command = [program, "sync", "--root=root", "--from=../releases"]
    yield Job("`sync`", "releases", afresh(sync, "root"))
    yield Job("`sync`, nothing new", "releases", afresh(sync))
    for stage in STAGES:
        command = [f"{program}-{stage}", "--root=staged"]
        command += ["--from=../releases"] if stage == "crawl" else []
        published = ["staged/snapshots", "staged/reports"]
        measure = afresh(command, f"staged/data/work/{stage}", *published)
        yield Job(f"`mcp-passport-{stage}`", "releases", measure)
    yield Job("`merge`", "releases", afresh([program, "merge", "--root=merged", "root"], "merged"))


def reading_a_dataset(program: Path, address: str) -> Iterator[Job]:
    update: Command = [program, "update", f"--url={address}/snapshots/latest", "--root=updated"]
    yield Job("`update`, every file", "releases", afresh(update, "updated"))
    scan: Command = [program, "scan", "--config=../config.json", "--catalog=root", "--json"]
    yield Job("`scan`", "servers", afresh(scan))
    page = f"{address}/reports/catalog/index.html#q={WORDS[0]}"
    yield Job("The web catalog's first search", "releases", partial(first_search, page))


def first_search(page: str) -> Cost:
    """The browser measures the page alone, without its own start."""
    answer = subprocess.check_output(["bash", "-ec", FIRST_SEARCH, "-", page], cwd=ROOT)
    return Cost(**json.loads(answer))


def reading_a_package(program: Path) -> Iterator[Job]:
    commands = [
        ["analyze", "../new.tgz"],
        ["diff", "../old.tgz", "../new.tgz"],
        ["check", "../new.tgz"],
        ["verify", "../tools.json", "--source=../new.tgz"],
    ]
    for command in commands:
        yield Job(f"`{command[0]}`", "tools", afresh([program, *command]))


def reading_passports(program: Path) -> Iterator[Job]:
    """Leaves an index in `index`."""

    def cold(*words: str) -> tuple[Measure, Measure]:
        # The peer keeps its cache in `data`.
        return afresh([program, *words], "cache"), afresh([PEER, *words], "data")

    folder = "--dir=../passports"
    # Or else whichever program comes first would pay for the disk.
    for passport in Path("../passports").iterdir():
        passport.read_bytes()
    yield Job("`validate`", "passports", *cold("validate", folder))
    yield Job("`snapshot`", "passports", *cold("snapshot", "--data-dir=../passports"))
    # Later jobs would take it for their catalog.
    Path("passports.json.gz").unlink()
    yield Job("`build-index`", "passports", afresh([program, "build-index", folder], "cache"))
    (index,) = Path("cache/indexes").iterdir()
    Path("index").hardlink_to(index)
    search: Command = ["search", QUERY]
    ours, peers = afresh([program, *search, folder]), afresh([PEER, *search, folder])
    yield Job("`search --dir`", "passports", ours, peers)
    for words in (search, ["match", "-i", "../wanted.json"], ["export-config", "wanted-mcp"]):
        yield Job(f"`{words[0]}`", "passports", afresh([program, *words, "--catalog=index"]))
    call = {"name": "search", "arguments": {"query": QUERY}}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
    Path("requests").write_text(f"{request}\n" * 100)
    serve = partial(once, [program, "serve", "--catalog=index"], Path("requests"))
    yield Job("`serve`, 100 searches", "passports", serve)


def python_functions(program: Path, address: str) -> Iterator[Job]:
    """A probe that fails has no `tools_count`, so adding to it fails the run."""
    install_module(program)
    calls = [
        ("tools", "analyze('../new.tgz')"),
        ("tools", "diff('../old.tgz', '../new.tgz')"),
        ("tools", "check('../new.tgz')"),
        ("passports", f"search({QUERY!r}, catalog='index')"),
        ("passports", "identify_stdio([binary(), 'serve'], catalog='index').tools_count + 1"),
        ("passports", f"identify_http({address!r}, catalog='index').tools_count + 1"),
        ("releases", "load_snapshot('root').passports"),
    ]
    for unit, call in calls:
        command = [sys.executable, "-c", f"from mcp_passport import *; {call}"]
        yield Job(f"Python's `{call.partition('(')[0]}`", unit, afresh(command))


def install_module(program: Path) -> None:
    """Into the current folder, with a record that names the program, as a wheel's does."""
    shutil.copytree(MODULE, MODULE.name)
    about = Path("mcp_passport-0.dist-info")
    about.mkdir()
    (about / "METADATA").write_text("Name: mcp-passport\n")
    (about / "RECORD").write_text(f"{program},,\n")


def jobs(program: Path) -> Iterator[Job]:
    """Each runs in the current folder, beside the inputs, and may use what an earlier one left."""
    with serving(Path("root").resolve(), Path("../wanted.json")) as address:
        yield from building(program)
        yield from reading_a_dataset(program, address)
        yield from reading_a_package(program)
        yield from reading_passports(program)
        yield from python_functions(program, address)


def reading_archives(program: Path, archives: list[Path], peer: Command | None) -> Iterator[Job]:
    sync: Command = [program, "sync", "--root=real", "--from", *archives]
    peers = afresh(peer) if peer else None
    yield Job("`sync` of real servers", "archives", afresh(sync, "real"), peers)
    decompress: Command = ["sh", "-c", DECOMPRESS, "-", *archives]
    yield Job("`gzip -dc` and `unzip -p` alone", "archives", afresh(decompress))


def cell(cost: Cost) -> str:
    time = f"{cost.cpu * 1000:.0f} ms" if cost.cpu < 1 else f"{cost.cpu:.1f} s"
    return f"{time}, {cost.mebibytes:,.0f} MiB"


class Table:
    """Notes each figure as it comes, since the whole takes minutes."""

    def __init__(self, has_peer: bool) -> None:
        self.has_peer = has_peer
        self.rows: dict[str, dict[str, str]] = {}

    def add(self, job: Job, size: str, count: int) -> None:
        row = self.rows.setdefault(job.name, {"unit": job.unit})
        ours = typical(job.ours)
        row[f"{size} count"] = f"{count:,}"
        row[size] = cell(ours)
        print(f"{job.name}, {count:,} {job.unit}: {ours}", file=sys.stderr)
        if job.peers and self.has_peer:
            peers = typical(job.peers)
            row[f"{size} peer"] = f"{cell(peers)} ({peers.cpu / ours.cpu:,.1f}×)"
            print(f"    the peer: {peers}", file=sys.stderr)

    def __str__(self) -> str:
        lines = [
            "| Interface | Input | Small | Large | mcp-fingerprints, small | Large |",
            "|---|---|---:|---:|---:|---:|",
        ]
        for name, row in self.rows.items():
            counts = " and ".join(filter(None, (row.get(f"{size} count") for size in SIZES)))
            costs = [row.get(key, "") for key in ("small", "large", "small peer", "large peer")]
            lines.append(f"| {name} | {counts} {row['unit']} | {' | '.join(costs)} |")
        return "\n".join(lines)


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("archives", type=Path, nargs="*", help="real npm tarballs and wheels")
    parser.add_argument(
        "--peer", type=shlex.split, help="a command line that has the peer read those archives"
    )
    parser.add_argument("--no-peer", action="store_true", help="the peer needs minutes and 14 GB")
    parser.add_argument("--sizes", nargs="*", choices=SIZES, default=list(SIZES))
    parser.add_argument("--keep", type=Path, help="a folder that keeps the inputs for next time")
    args = parser.parse_args()
    program = args.binaries.resolve() / "mcp-passport"
    os.environ["MCP_PASSPORT_CACHE"] = "cache"
    table = Table(has_peer=not args.no_peer)
    with tempfile.TemporaryDirectory() as scratch:
        if archives := [archive.resolve() for archive in args.archives]:
            with chdir(scratch):
                for job in reading_archives(program, archives, args.peer):
                    table.add(job, "large", len(archives))
        for size in args.sizes:
            inputs = Path(args.keep or scratch, size).resolve()
            # In a process of its own, since a child's peak memory starts from this one's.
            if not inputs.exists():
                subprocess.check_call([sys.executable, "-B", HERE / "inputs.py", size, inputs])
            with tempfile.TemporaryDirectory(dir=inputs) as folder, chdir(folder):
                for job in jobs(program):
                    table.add(job, size, getattr(SIZES[size], job.unit))
    print(table)


if __name__ == "__main__":
    main()
