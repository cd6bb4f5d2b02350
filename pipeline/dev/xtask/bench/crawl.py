"""Time a first `sync` from a loopback registry of each size, and one with nothing new."""

import json
import subprocess
import tempfile
from pathlib import Path

from measure import once, option_parser


def benchmark(binaries: Path, releases: int, one_in: int) -> None:
    serve = [str(binaries / "examples" / "serve"), str(releases), str(one_in)]
    with (
        subprocess.Popen(
            serve, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as registry,
        tempfile.TemporaryDirectory() as root,
    ):
        assert registry.stdout is not None
        endpoints = [f"--endpoint={endpoint}" for endpoint in registry.stdout.readline().split()]
        sync = [
            str(binaries / "mcp-passport"),
            "sync",
            "--source=npm,pypi",
            "--only-endpoints",
            f"--root={root}",
        ]
        first = once([*sync, *endpoints])
        second = once([*sync, *endpoints])
        statuses = json.loads(Path(root, "snapshots/latest/manifest.json").read_text())["statuses"]
    if "pending" in statuses or "complete" not in statuses or sum(statuses.values()) != releases:
        raise SystemExit(f"expected {releases} analysed releases, and got {statuses}")
    for run, cost in (("first", first), ("nothing new", second)):
        print(
            f"| {releases:,} | {run} | {cost} | {cost.cpu * 1000 / releases:.2f} ms |", flush=True
        )


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--one-in", type=int, default=1, help="make only one package in N a server")
    parser.add_argument("releases", type=int, nargs="*", default=[10_000, 100_000])
    arguments = parser.parse_args()
    print(
        "| Releases | Run | CPU | Wall | Peak memory | CPU per release |\n|---|---|---|---|---|---|"
    )
    for releases in arguments.releases:
        benchmark(arguments.binaries, releases, arguments.one_in)


if __name__ == "__main__":
    main()
