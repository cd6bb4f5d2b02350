"""Time a cold `compile` and one of 100 more releases, compare their bytes, and give the sizes."""

import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from measure import Cost, once, option_parser

ADDED = 100
FULL_RELEASES = 1_000_000
SITE_MEGABYTES = 900


def megabytes(path: Path) -> float:
    files = [path] if path.is_file() else [file for file in path.rglob("*") if file.is_file()]
    return sum(file.stat().st_size for file in files) / 1e6


def peak_disk(command: list[str | Path]) -> float:
    """In megabytes. It asks the file system, which also counts files that have no name."""
    folder = tempfile.gettempdir()
    before = peak = shutil.disk_usage(folder).used
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, shutil.disk_usage(folder).used)
            time.sleep(0.1)
    if process.returncode:
        raise SystemExit(f"{command[1]} failed")
    return (peak - before) / 1e6


def publishing_disk(program: Path, root: Path, toolsets: int, site: int) -> float:
    """The most that the `publish` job holds, with the last snapshot and the shards' tables."""
    subprocess.run(
        [program, "export-snapshot", root / "part", "--for-merge", f"--root={root}"], check=True
    )
    for folder in (root / "data", root / "reports"):
        shutil.rmtree(folder)
    steps: list[list[str | Path]] = [
        ["merge", root / "part", f"--full-toolsets={toolsets}", f"--site-budget={site}"],
        ["export-snapshot", root / "assets"],
    ]
    held = [
        (disk_megabytes(root), peak_disk([program, *step, "--use-up", f"--root={root}"]))
        for step in steps
    ]
    return max(before + added for before, added in held)


def disk_megabytes(folder: Path) -> float:
    """With the unused ends of small files' blocks."""
    return sum(path.lstat().st_blocks * 512 for path in folder.rglob("*")) / 1e6


def benchmark(binaries: Path, root: Path, packages: int, depth: int, toolsets: int) -> None:
    def stage(name: str) -> Cost:
        options = [f"--full-toolsets={toolsets}"] if name == "compile" else []
        return once([binaries / f"mcp-passport-{name}", f"--root={root}", *options])

    def publish(label: str, step: int, first: int, end: int) -> Cost:
        numbers = [str(number) for number in (packages, step, first, end)]
        subprocess.run([binaries / "examples" / "analysed", root, *numbers], check=True)
        for name in ("canonicalize", "validate", "compile"):
            cost = stage(name)
            print(f"| {label} | {name} | {cost} |", flush=True)
        return cost

    print("| Releases | Stage | CPU | Wall | Peak memory |\n|---|---|---|---|---|")
    cold = publish(f"{packages * depth:,}", 1, 0, depth)
    step = -(-packages // ADDED)
    added = publish(f"{len(range(0, packages, step))} more", step, depth, depth + 1)
    print(f"\nThe addition costs 1/{cold.cpu / added.cpu:.0f} of the cold compile.\n")

    print(f"| Part | MB | MB at {FULL_RELEASES:,} releases |\n|---|---|---|")
    latest, work = root / "snapshots" / "latest", root / "data" / "work"
    parts = [*sorted(latest.iterdir()), latest, *sorted(root.glob("snapshots/deltas/*"))]
    for part in [*parts, root / "reports", *sorted(work.iterdir())]:
        if (size := megabytes(part)) >= 0.1:
            scaled = size * FULL_RELEASES / (packages * depth)
            print(f"| {part.relative_to(root)} | {size:,.1f} | {scaled:,.0f} |", flush=True)

    manifest = (latest / "manifest.json").read_bytes()
    for folder in (root / "snapshots", root / "reports", work / "compile"):
        shutil.rmtree(folder)
    again = stage("compile")
    if (latest / "manifest.json").read_bytes() != manifest:
        raise SystemExit("a cold compile of the same rows gave other bytes")
    print(f"\nA cold compile of the same rows gives the same bytes: {again}")
    site = SITE_MEGABYTES * packages * depth // FULL_RELEASES
    disk = publishing_disk(binaries / "mcp-passport", root, toolsets, site)
    print(f"Publishing takes {disk:,.0f} MB of disk at most, with a site of {site} MB.")


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--depth", type=int, default=7, help="releases of each package")
    parser.add_argument(
        "--full-toolsets", type=int, default=1, help="as the scheduled build has it"
    )
    parser.add_argument("releases", type=int, nargs="?", default=100_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as root:
        packages = -(-arguments.releases // arguments.depth)
        benchmark(
            arguments.binaries, Path(root), packages, arguments.depth, arguments.full_toolsets
        )


if __name__ == "__main__":
    main()
