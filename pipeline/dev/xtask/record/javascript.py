"""Records what the JavaScript conformance servers list on the real libraries.

A case holds a package.json with `bin`. Its `build` script, if any, is run first. A server that
a platform hosts has no `bin`; `config.bridge` names a script that joins it to standard input.
"""

import json
from pathlib import Path

from client import Installed, Json, choose_command, record, run
from conformance import Job, Recorder, parse_options

LIBRARIES = [
    "@modelcontextprotocol/sdk",
    "@modelcontextprotocol/server",
    "fastmcp",
    "mcp-framework",
    "zod",
    "zod-to-json-schema",
]


def describe_node_package(
    package: Path, root: Path, also: list[str], wanted: str | None
) -> Installed:
    manifest = json.loads((package / "package.json").read_text())
    commands = manifest.get("bin") or manifest.get("config", {}).get("bridge", {})
    if isinstance(commands, str):
        commands = {manifest["name"]: commands}
    entry = package / commands[choose_command(list(commands), manifest["name"], wanted)]
    versions: dict[str, str] = {}
    for name in LIBRARIES + also:
        for folder in (package, root):
            path = folder / "node_modules" / name / "package.json"
            if path.exists():
                versions.setdefault(name, json.loads(path.read_text())["version"])
    tsx = root / "node_modules/.bin/tsx"
    runner = str(tsx) if entry.suffix in (".ts", ".mts", ".cts") else "node"
    return Installed([runner, str(entry)], versions, manifest.get("license"))


def npm_install(requirements: list[str], folder: Path) -> None:
    run(["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", *requirements], folder)


def install_case(source: Path) -> Installed:
    manifest = json.loads((source / "package.json").read_text())
    npm_install([], source)
    if "build" in manifest.get("scripts", {}):
        run(["npm", "run", "build"], source)
    return describe_node_package(source, source, list(manifest.get("dependencies", {})), None)


def install_package(
    name: str, version: str, extra: list[str], wanted: str | None, scratch: Path
) -> Installed:
    (scratch / "package.json").write_text("{}")
    npm_install([f"{name}@{version}", *extra], scratch)
    return describe_node_package(scratch / "node_modules" / name, scratch, [], wanted)


def record_case(job: Job) -> Json:
    return record(install_case(job.source), job.launch(), job.scratch)


if __name__ == "__main__":
    Recorder("javascript", record_case).run(parse_options(__doc__))
