"""Records what the Python conformance servers list on the real libraries.

A case holds a pyproject.toml with one console script, or a PEP 723 script. A script's pins are
requirements. Installing uses uv when it is on PATH, else pip.
"""

import json
import re
import shutil
import sys
import tomllib
from pathlib import Path

from client import Installed, Json, RecordingError, choose_command, record, run
from conformance import Job, Recorder, parse_options

LIBRARIES = ["mcp", "fastmcp", "pydantic"]
SCRIPT_METADATA = re.compile(r"^# /// script\n((?:#.*\n)*?)# ///$", re.MULTILINE)
DESCRIBE_DISTRIBUTIONS = """
import importlib.metadata, json, re
print(json.dumps({
    re.sub(r"[-_.]+", "-", d.name).lower(): {
        "version": d.version,
        "license": d.metadata.get("License-Expression")
            or (d.metadata.get("License") or "").split("\\n")[0],
        "scripts": [e.name for e in d.entry_points if e.group == "console_scripts"],
    } for d in importlib.metadata.distributions()
}))
"""


def distribution_name(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement)[0]).lower()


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
    names = LIBRARIES + [distribution_name(requirement) for requirement in requirements]
    return {name: found[name]["version"] for name in names if name in found}


def install_case(source: Path, scratch: Path, pins: list[str]) -> Installed:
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


def install_package(
    name: str, version: str, extra: list[str], wanted: str | None, scratch: Path
) -> Installed:
    found = install_distributions([f"{name}=={version}", *extra], scratch)
    package = found[distribution_name(name)]
    script = choose_command(package["scripts"], name, wanted)
    command = [str(scratch / "venv/bin" / script)]
    return Installed(command, python_versions(found, []), package["license"])


def record_case(job: Job) -> Json:
    return record(install_case(job.source, job.scratch, job.pins), job.launch(), job.scratch)


if __name__ == "__main__":
    Recorder("python", record_case).run(parse_options(__doc__))
