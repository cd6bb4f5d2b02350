"""Records what the Rust conformance servers list on the real SDKs.

Builds go to CARGO_TARGET_DIR if it is set, which saves time from run to run.
"""

import os
import tempfile
import tomllib
from pathlib import Path

from client import Installed, Json, record, run
from conformance import Job, Recorder, parse_options

LIBRARIES = {
    "pmcp",
    "rmcp",
    "rmcp-macros",
    "rust-mcp-macros",
    "rust-mcp-sdk",
    "schemars",
    "tower-mcp",
}


def record_case(job: Job) -> Json:
    run(["cargo", "build", "--quiet"], job.source)
    locked = tomllib.loads((job.source / "Cargo.lock").read_text())["package"]
    versions = {entry["name"]: entry["version"] for entry in locked if entry["name"] in LIBRARIES}
    program = Path(os.environ["CARGO_TARGET_DIR"]) / "debug" / job.case.name
    recording = record(Installed([str(program)], versions), job.launch(), job.scratch)
    # Some SDKs list in the order of a hash map.
    recording["tools"].sort(key=lambda tool: tool["name"])
    return recording


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="build-") as builds:
        os.environ["CARGO_TARGET_DIR"] = os.path.abspath(os.environ.get("CARGO_TARGET_DIR", builds))
        os.environ["CARGO_PROFILE_DEV_DEBUG"] = "false"
        Recorder("rust", record_case).run(parse_options(__doc__))
