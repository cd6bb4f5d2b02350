"""Time a whole `sync` of archives, beside a peer's extraction and plain decompression."""

import shlex
import tempfile
from pathlib import Path

from measure import Command, median, once, option_parser

DECOMPRESS = """for f; do
    case "$f" in *.whl | *.zip) unzip -p "$f" ;; *) gzip -dc "$f" ;; esac || exit
done"""


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("archives", type=Path, nargs="+", help="npm tarballs and wheels")
    parser.add_argument(
        "--peer", type=shlex.split, help="a command line that has the peer read the same archives"
    )
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:

        def sync(run: int) -> Command:
            return [
                args.binaries / "mcp-passport",
                "sync",
                "--root",
                Path(scratch, str(run)),
                "--from",
                *args.archives,
            ]

        print("| Job | CPU | Wall | Memory |\n|---|---:|---:|---:|")
        print(f"| `sync`, cold | {median(args.runs, lambda run: once(sync(run)))} |")
        print(f"| `sync`, nothing new | {median(args.runs, lambda run: once(sync(run)))} |")
    decompress = ["sh", "-c", DECOMPRESS, "-", *args.archives]
    print(f"| `gzip -dc` and `unzip -p` alone | {median(args.runs, lambda _: once(decompress))} |")
    if args.peer:
        print(f"| The peer | {median(args.runs, lambda _: once(args.peer))} |")


if __name__ == "__main__":
    main()
