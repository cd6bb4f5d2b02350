#!/usr/bin/env python3
"""Record what the JVM conformance servers list when they run on the real libraries.

    record_jvm.py [--check] [CASE...]

A case is a Maven project beside this script; its `start-class` property names the program. The keys of its
releases.json, if any, set other properties, and under each goes what then differs from recording.json.
The class files of a Java case are kept in ../compiled. Needs mvn and a JDK.
"""

from __future__ import annotations

import argparse
import json
import re
import shutil
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[2] / "analyzer/tests/conformance"))

import record as client  # noqa: E402

QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]


def build(source: Path, settings: list[str]) -> client.Installed:
    properties = dict(re.findall(r"<([\w.-]+)>([^<]*)</\1>", (source / "pom.xml").read_text()))
    properties |= dict(setting.split("=") for setting in settings)
    versions = {name: value for name, value in properties.items() if name.endswith(".version")}
    (source / ".mvn").mkdir()
    (source / ".mvn/jvm.config").write_text(" ".join(QUICK_START))
    maven = ["mvn", "-q", "-B", "-l", "/dev/stderr", *(f"-D{setting}" for setting in settings)]
    if "start-class" not in properties:
        client.run([*maven, "package", "quarkus:build"], source)
        program = ["-jar", str(source / "target/quarkus-app/quarkus-run.jar")]
    else:
        client.run([*maven, "compile", "dependency:build-classpath", "-Dmdep.outputFile=classpath"], source)
        classpath = f"{source / 'target/classes'}:{(source / 'classpath').read_text()}"
        program = ["-cp", classpath, properties["start-class"]]
    return client.Installed(["java", *QUICK_START, *program], versions)


def record_case(case: Path, settings: list[str], classes: Path | None = None) -> client.Json:
    with tempfile.TemporaryDirectory(prefix="record-") as folder:
        source = shutil.copytree(case, Path(folder) / "source")
        recording = client.record(build(source, settings), client.Launch(), Path(folder))
        if classes:
            shutil.rmtree(classes, ignore_errors=True)
            shutil.copytree(source / "target/classes", classes)
    # Reflection and hash maps give no steady order.
    for kind in client.LISTS:
        recording[kind].sort(key=lambda item: item["name"])
    return recording


def settle_case(case: Path, check: bool) -> None:
    keeps_classes = not check and (case / "src/main/java").exists()
    recording = record_case(case, [], HERE.parent / "compiled" / case.name if keeps_classes else None)
    client.settle(case.name, recording, case / "recording.json", check)
    path = case / "releases.json"
    if not path.exists():
        return
    kept = json.loads(path.read_text())
    found = {settings: client.differences(recording, record_case(case, settings.split())) for settings in kept}
    if check and found != kept:
        raise client.RecordingError(f"differs from {path.name}")
    if not check:
        blocks = [
            f" {json.dumps(settings)}: [\n" + ",\n".join(f"  {json.dumps(change)}" for change in changes) + "\n ]"
            for settings, changes in found.items()
        ]
        path.write_text("{\n" + ",\n".join(blocks) + "\n}\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*")
    parser.add_argument("--check", action="store_true", help="compare, and write nothing")
    options = parser.parse_args()
    failures = 0
    for case in [HERE / name for name in options.cases] or sorted(pom.parent for pom in HERE.glob("*/pom.xml")):
        try:
            settle_case(case, options.check)
        except (client.RecordingError, OSError) as error:
            failures += 1
            print(f"{case.name}: {error}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
