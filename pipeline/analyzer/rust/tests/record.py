#!/usr/bin/env python3
"""Build the servers under servers/ on the real SDKs, and record what they list.

    record.py [--check] [SERVER...]     all by default

Builds go to CARGO_TARGET_DIR if it is set, which saves time from run to run.
"""

from __future__ import annotations

import argparse
import importlib.util
import os
import shutil
import sys
import tempfile
import tomllib
from pathlib import Path
from types import ModuleType

HERE = Path(__file__).resolve().parent
LIBRARIES = {"rmcp", "rmcp-macros", "rust-mcp-sdk", "rust-mcp-macros", "pmcp", "schemars"}


def load_recorder() -> ModuleType:
    """The recorder of the other languages' servers, for its client."""
    path = HERE.parents[2] / "analyzer/tests/conformance/record.py"
    spec = importlib.util.spec_from_file_location("recorder", path)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def settle(recorder: ModuleType, server: Path, scratch: Path, check: bool) -> None:
    source = shutil.copytree(server, scratch / "source")
    recorder.run(["cargo", "build", "--quiet"], source)
    locked = tomllib.loads((source / "Cargo.lock").read_text())["package"]
    versions = {entry["name"]: entry["version"] for entry in locked if entry["name"] in LIBRARIES}
    program = Path(os.environ["CARGO_TARGET_DIR"]) / "debug" / server.name
    recording = recorder.record(recorder.Installed([str(program)], versions), recorder.Launch(), scratch)
    # Some SDKs list in the order of a hash map.
    recording["tools"].sort(key=lambda tool: tool["name"])
    recorder.settle(server.name, recording, server / "recording.json", check)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("servers", nargs="*")
    parser.add_argument("--check", action="store_true", help="compare, and write nothing")
    options = parser.parse_args()
    recorder, failures = load_recorder(), 0
    with tempfile.TemporaryDirectory(prefix="build-") as builds:
        os.environ["CARGO_TARGET_DIR"] = str(Path(os.environ.get("CARGO_TARGET_DIR", builds)).resolve())
        os.environ["CARGO_PROFILE_DEV_DEBUG"] = "false"
        for name in options.servers or sorted(path.name for path in (HERE / "servers").iterdir()):
            with tempfile.TemporaryDirectory(prefix="record-") as scratch:
                try:
                    settle(recorder, HERE / "servers" / name, Path(scratch), options.check)
                except (recorder.RecordingError, OSError) as error:
                    failures += 1
                    print(f"{name}: {error}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
