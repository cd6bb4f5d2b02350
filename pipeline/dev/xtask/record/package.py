"""Records what a published package lists. It runs with a scratch HOME and without a network."""

import argparse
import re
import sys
import tempfile
from pathlib import Path

import javascript
import python
from client import Json, Launch, RecordingError, record
from conformance import settle


def record_package(options: argparse.Namespace, scratch: Path) -> Json:
    parts = re.fullmatch(r"(pypi|npm):([@\w][^@]*)@(\w.*)", options.package)
    if parts is None:
        raise RecordingError("expected pypi:NAME@VERSION or npm:NAME@VERSION")
    ecosystem, name, version = parts.groups()
    install = python.install_package if ecosystem == "pypi" else javascript.install_package
    installed = install(name, version, options.extra, options.command, scratch)
    env = dict(setting.partition("=")[::2] for setting in options.env)
    return {
        "ecosystem": ecosystem,
        "name": name,
        "version": version,
        "args": options.arg,
        "env": env,
        "license": installed.license or "see the package",
        **record(installed, Launch(options.arg, env, offline=True), scratch),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="cargo xtask record package", description=__doc__)
    parser.add_argument("package", help="pypi:NAME@VERSION or npm:NAME@VERSION")
    parser.add_argument("--out", type=Path, required=True, help="the file for its recording")
    parser.add_argument("--check", action="store_true", help="compare, and write nothing")
    parser.add_argument("--command", help="which of its commands to start")
    parser.add_argument("--arg", action="append", default=[], help="an argument for it")
    parser.add_argument("--env", action="append", default=[], help="a variable for it, as K=V")
    parser.add_argument(
        "--with", dest="extra", action="append", default=[], help="install this too"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="record-") as folder:
        try:
            recording = record_package(options, Path(folder))
            settle(options.package, recording, options.out, options.check)
        except (RecordingError, OSError) as error:
            sys.exit(f"{options.package}: {error}")


if __name__ == "__main__":
    main()
