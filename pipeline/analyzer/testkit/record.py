#!/usr/bin/env python3
"""Record what real MCP servers list, to compare the analyzer with.

    record.py [--check] [CASE...]       conformance cases (`python/x`, or `x`); all by default
    record.py --package pypi:NAME@VERSION --out FILE [--arg=A]... [--env K=V]... [--with REQ]...

A case is a folder under python/ or javascript/. It holds a pyproject.toml with one console script,
a PEP 723 script, or a package.json with `bin`. An optional case.json gives `args` and `env`, where
`<dir>` stands for an empty folder. Servers run with a scratch HOME; a published package also runs
without a network. A script's releases.json, if any, has other sets of pins as keys; under each goes
what differs from recording.json, as [pointer, value] or, for what is absent, [pointer].
Installing uses uv when it is on PATH, else pip, and npm.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import queue
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]

HERE = Path(__file__).resolve().parent
PROTOCOL_VERSION = "2025-11-25"
REPLY_SECONDS = 120
MAX_PAGES = 1000
METHOD_NOT_FOUND = -32601
LISTS = {
    "tools": "tools/list",
    "prompts": "prompts/list",
    "resources": "resources/list",
    "resourceTemplates": "resources/templates/list",
}
PYTHON_LIBRARIES = ["mcp", "fastmcp", "pydantic"]
JAVASCRIPT_LIBRARIES = [
    "@modelcontextprotocol/sdk",
    "@modelcontextprotocol/server",
    "fastmcp",
    "mcp-framework",
    "zod",
    "zod-to-json-schema",
]
SCRIPT_METADATA = re.compile(r"^# /// script\n((?:#.*\n)*?)# ///$", re.MULTILINE)
DESCRIBE_DISTRIBUTIONS = """
import importlib.metadata, json, re
print(json.dumps({
    re.sub(r"[-_.]+", "-", d.name).lower(): {
        "version": d.version,
        "license": d.metadata.get("License-Expression") or (d.metadata.get("License") or "").split("\\n")[0],
        "scripts": [e.name for e in d.entry_points if e.group == "console_scripts"],
    } for d in importlib.metadata.distributions()
}))
"""


class RecordingError(Exception):
    pass


@dataclass
class Installed:
    command: list[str]
    ran_with: dict[str, str]
    license: str | None = None


@dataclass
class Launch:
    args: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    offline: bool = False


def run(command: list[str], folder: Path) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RecordingError(f"{' '.join(command)} failed:\n{done.stderr[-2000:]}")
    return done.stdout


def distribution_name(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement)[0]).lower()


def choose_command(names: list[str], package: str, wanted: str | None) -> str:
    if len(names) == 1 and wanted is None:
        return names[0]
    name = wanted or package.split("/")[-1]
    if name not in names:
        raise RecordingError(f"{package} has the commands {names}: name one with --command")
    return name


def install_distributions(requirements: list[str], scratch: Path) -> Json:
    python = str(scratch / "venv/bin/python")
    if shutil.which("uv"):
        run(["uv", "venv", "--python", sys.executable, "venv"], scratch)
        run(["uv", "pip", "install", "--python", python, *requirements], scratch)
    else:
        run([sys.executable, "-m", "venv", "venv"], scratch)
        run([python, "-m", "pip", "install", *requirements], scratch)
    return dict(json.loads(run([python, "-c", DESCRIBE_DISTRIBUTIONS], scratch)))


def python_versions(found: Json, requirements: list[str]) -> dict[str, str]:
    names = PYTHON_LIBRARIES + [distribution_name(requirement) for requirement in requirements]
    return {name: found[name]["version"] for name in names if name in found}


def install_python_case(source: Path, scratch: Path, pins: list[str] | None) -> Installed:
    if (source / "pyproject.toml").exists():
        project = tomllib.loads((source / "pyproject.toml").read_text())["project"]
        found = install_distributions([str(source)], scratch)
        script = choose_command(list(project.get("scripts", {})), project["name"], None)
        versions = python_versions(found, project.get("dependencies", []))
        return Installed([str(scratch / "venv/bin" / script)], versions)
    for path in sorted(source.glob("*.py")):
        if block := SCRIPT_METADATA.search(path.read_text()):
            metadata = tomllib.loads(re.sub(r"(?m)^# ?", "", block[1]))
            requirements = pins or metadata.get("dependencies", [])
            found = install_distributions(requirements or ["pip"], scratch)
            command = [str(scratch / "venv/bin/python"), str(path)]
            return Installed(command, python_versions(found, requirements))
    raise RecordingError("neither a pyproject.toml nor a script with inline metadata")


def install_pypi(name: str, version: str, options: argparse.Namespace, scratch: Path) -> Installed:
    found = install_distributions([f"{name}=={version}", *options.extra], scratch)
    package = found[distribution_name(name)]
    script = choose_command(package["scripts"], name, options.command)
    command = [str(scratch / "venv/bin" / script)]
    return Installed(command, python_versions(found, []), package["license"])


def describe_node_package(package: Path, root: Path, also: list[str], wanted: str | None) -> Installed:
    manifest = json.loads((package / "package.json").read_text())
    commands = manifest.get("bin", {})
    if isinstance(commands, str):
        commands = {manifest["name"]: commands}
    entry = package / commands[choose_command(list(commands), manifest["name"], wanted)]
    versions: dict[str, str] = {}
    for name in JAVASCRIPT_LIBRARIES + also:
        for folder in (package, root):
            path = folder / "node_modules" / name / "package.json"
            if path.exists():
                versions.setdefault(name, json.loads(path.read_text())["version"])
    tsx = root / "node_modules/.bin/tsx"
    runner = str(tsx) if entry.suffix in (".ts", ".mts", ".cts") else "node"
    return Installed([runner, str(entry)], versions, manifest.get("license"))


def npm_install(requirements: list[str], folder: Path) -> None:
    run(["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", *requirements], folder)


def install_javascript_case(source: Path) -> Installed:
    manifest = json.loads((source / "package.json").read_text())
    npm_install([], source)
    if "build" in manifest.get("scripts", {}):
        run(["npm", "run", "build"], source)
    return describe_node_package(source, source, list(manifest.get("dependencies", {})), None)


def install_npm(name: str, version: str, options: argparse.Namespace, scratch: Path) -> Installed:
    (scratch / "package.json").write_text("{}")
    npm_install([f"{name}@{version}", *options.extra], scratch)
    return describe_node_package(scratch / "node_modules" / name, scratch, [], options.command)


class Connection:
    """JSON-RPC with a child process, one message a line."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.process = process
        self.last_id = 0
        self.messages: queue.Queue[Json | None] = queue.Queue()
        threading.Thread(target=self.read, daemon=True).start()

    def read(self) -> None:
        for line in self.process.stdout or ():
            # Many servers print banners to stdout as well.
            with contextlib.suppress(ValueError):
                if isinstance(message := json.loads(line), dict):
                    self.messages.put(message)
        self.messages.put(None)

    def send(self, message: Json) -> None:
        assert self.process.stdin is not None
        # A server that has exited is reported when its answer is due.
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            self.process.stdin.flush()

    def request(self, method: str, params: Json) -> Json | None:
        """The result, or None when the server does not offer the method."""
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        while True:
            try:
                message = self.messages.get(timeout=REPLY_SECONDS)
            except queue.Empty:
                raise RecordingError(f"no answer to {method} in {REPLY_SECONDS} s") from None
            if message is None:
                raise RecordingError(f"the server exited before it answered {method}")
            if "method" in message:
                if "id" in message:
                    refusal = {"code": METHOD_NOT_FOUND, "message": "Method not found"}
                    self.send({"id": message["id"], "error": refusal})
            elif message.get("id") == self.last_id:
                if "result" in message:
                    return dict(message["result"])
                if message.get("error", {}).get("code") == METHOD_NOT_FOUND:
                    return None
                raise RecordingError(f"{method} failed: {message.get('error')}")

    def every_page(self, kind: str) -> list[Json]:
        items: list[Json] = []
        params: Json = {}
        for _ in range(MAX_PAGES):
            page = self.request(LISTS[kind], params) or {}
            items += page.get(kind, [])
            if not page.get("nextCursor"):
                return items
            params = {"cursor": page["nextCursor"]}
        raise RecordingError(f"{LISTS[kind]} has more than {MAX_PAGES} pages")


def read_lists(connection: Connection) -> Json:
    client = {"name": "mcp-passport-recorder", "version": "1"}
    hello = {"protocolVersion": PROTOCOL_VERSION, "capabilities": {}, "clientInfo": client}
    greeting = connection.request("initialize", hello)
    if greeting is None:
        raise RecordingError("the server does not offer initialize")
    connection.send({"method": "notifications/initialized"})
    recording = {key: greeting.get(key) for key in ("serverInfo", "instructions")}
    for kind, method in LISTS.items():
        offered = kind == "tools" or method.split("/")[0] in greeting.get("capabilities", {})
        recording[kind] = connection.every_page(kind) if offered else []
    return recording


def record(installed: Installed, launch: Launch, scratch: Path) -> Json:
    home, empty, log = scratch / "home", scratch / "dir", scratch / "stderr"
    home.mkdir()
    empty.mkdir()
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8"}
    env |= {name: value.replace("<dir>", str(empty)) for name, value in launch.env.items()}
    command = installed.command + [arg.replace("<dir>", str(empty)) for arg in launch.args]
    if launch.offline:
        command = ["unshare", "-n" if os.geteuid() == 0 else "-rn", *command]
    with log.open("wb") as stderr:
        process = subprocess.Popen(
            command,
            cwd=home,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            start_new_session=True,
        )
    try:
        return {"ran_with": installed.ran_with, **read_lists(Connection(process))}
    except RecordingError as error:
        raise RecordingError(f"{error}\n{log.read_text(errors='replace')[-2000:]}") from None
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def differences(base: Any, other: Any, pointer: str = "") -> list[list[Any]]:
    if isinstance(base, list) and isinstance(other, list) and len(base) == len(other):
        base, other = dict(enumerate(base)), dict(enumerate(other))
    if not isinstance(base, dict) or not isinstance(other, dict):
        return [] if json.dumps(base) == json.dumps(other) else [[pointer, other]]
    found = []
    for key in {**base, **other}:
        inner = pointer + "/" + str(key).replace("~", "~0").replace("/", "~1")
        if key in base and key in other:
            found += differences(base[key], other[key], inner)
        else:
            found.append([inner, other[key]] if key in other else [inner])
    return found


def settle_releases(case: Path, recording: Json, check: bool) -> None:
    path = case / "releases.json"
    kept = json.loads(path.read_text("utf-8"))
    blocks = []
    for pins, kept_changes in kept.items():
        with tempfile.TemporaryDirectory(prefix="record-") as folder:
            changes = differences(recording, record_case(case, Path(folder), pins.split()))
        if check and changes != kept_changes:
            raise RecordingError(f"differs from {path.name} with {pins}")
        lines = ",\n".join("  " + json.dumps(change, ensure_ascii=False) for change in changes)
        blocks.append(f" {json.dumps(pins)}: [\n{lines}\n ]")
    if not check:
        path.write_text("{\n" + ",\n".join(blocks) + "\n}\n", "utf-8")


def record_case(case: Path, scratch: Path, pins: list[str] | None = None) -> Json:
    source = shutil.copytree(case, scratch / "source")
    if case.parent.name == "python":
        installed = install_python_case(source, scratch, pins)
    else:
        installed = install_javascript_case(source)
    settings = json.loads((case / "case.json").read_text()) if (case / "case.json").exists() else {}
    return record(installed, Launch(settings.get("args", []), settings.get("env", {})), scratch)


def record_package(options: argparse.Namespace, scratch: Path) -> Json:
    parts = re.fullmatch(r"(pypi|npm):([@\w][^@]*)@(\w.*)", options.package)
    if parts is None:
        raise RecordingError("expected pypi:NAME@VERSION or npm:NAME@VERSION")
    ecosystem, name, version = parts.groups()
    install = install_pypi if ecosystem == "pypi" else install_npm
    installed = install(name, version, options, scratch)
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


def find_cases(names: list[str]) -> list[Path]:
    cases = sorted(p for kind in ("python", "javascript") for p in HERE.glob(f"{kind}/*/"))
    chosen = []
    for name in names:
        matches = [p for p in cases if name.rstrip("/") in (p.name, f"{p.parent.name}/{p.name}")]
        if not matches:
            sys.exit(f"no case is named {name}")
        chosen += matches
    return chosen or cases


def settle(label: str, recording: Json, path: Path, check: bool) -> None:
    if not check:
        path.write_text(json.dumps(recording, indent=1, ensure_ascii=False) + "\n", "utf-8")
    else:
        kept = json.loads(path.read_text("utf-8")) if path.exists() else {}
        if changed := [key for key, value in recording.items() if kept.get(key) != value]:
            raise RecordingError(f"differs from {path.name} in {', '.join(changed)}")
    print(f"{label}: " + ", ".join(f"{len(recording[kind])} {kind}" for kind in LISTS))


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*")
    parser.add_argument("--check", action="store_true", help="compare, and write nothing")
    parser.add_argument("--package", help="a published package: pypi:NAME@VERSION or npm:NAME@VERSION")
    parser.add_argument("--out", type=Path, help="the file for its recording")
    parser.add_argument("--command", help="which of its commands to start")
    parser.add_argument("--arg", action="append", default=[], help="an argument for it")
    parser.add_argument("--env", action="append", default=[], help="a variable for it, as K=V")
    parser.add_argument("--with", dest="extra", action="append", default=[], help="install this too")
    options = parser.parse_args()
    if bool(options.package) != bool(options.out) or (options.package and options.cases):
        parser.error("--package and --out go together, and without case names")
    return options


def main() -> int:
    options = parse_options()
    failures = 0
    for case in [None] if options.package else find_cases(options.cases):
        label = f"{case.parent.name}/{case.name}" if case else options.package
        with tempfile.TemporaryDirectory(prefix="record-") as folder:
            try:
                if case:
                    recording, path = record_case(case, Path(folder)), case / "recording.json"
                else:
                    recording, path = record_package(options, Path(folder)), options.out
                settle(label, recording, path, options.check)
                if case and (case / "releases.json").exists():
                    settle_releases(case, recording, options.check)
            except (RecordingError, OSError) as error:
                failures += 1
                print(f"{label}: {error}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
