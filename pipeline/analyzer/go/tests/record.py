#!/usr/bin/env python3
"""Record what the Go conformance servers list when built on the real SDKs.

    record_go.py [--check] [CASE...]       all cases by default

A case is a module under conformance/ with one program. An optional case.json gives `args` and `env`.
Its releases.json, if any, has other sets of pins (`module@version ...`) as keys; under each goes what
differs from recording.json, as [pointer, value] or, for what is absent, [pointer].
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
sys.path.insert(0, str(HERE.parents[1] / "analyzer/tests/conformance"))

from record import Installed, Json, Launch, RecordingError, differences, record, run, settle  # noqa: E402

REQUIREMENT = re.compile(r"(\S+) (v\d\S+)")


def record_case(case: Path, pins: str) -> Json:
    with tempfile.TemporaryDirectory(prefix="record-") as folder:
        scratch = Path(folder)
        source = shutil.copytree(case, scratch / "source")
        wanted = dict(REQUIREMENT.findall((case / "go.mod").read_text()))
        for pin in pins.split():
            run(["go", "mod", "edit", "-require", pin], source)
            module, _, version = pin.partition("@")
            wanted[module] = version
        run(["go", "build", "-mod=mod", "-trimpath", "-o", f"{scratch}/bin/", "./..."], source)
        selected = dict(REQUIREMENT.findall((source / "go.mod").read_text()))
        if moved := [module for module, version in wanted.items() if selected.get(module, version) != version]:
            raise RecordingError(f"the build selects other versions of {', '.join(moved)}")
        settings = json.loads((case / "case.json").read_text()) if (case / "case.json").exists() else {}
        launch = Launch(settings.get("args", []), settings.get("env", {}), offline=True)
        return record(Installed([str(next((scratch / "bin").iterdir()))], wanted), launch, scratch)


def settle_releases(case: Path, recording: Json, check: bool) -> None:
    path = case / "releases.json"
    blocks = []
    for pins, kept in json.loads(path.read_text("utf-8")).items():
        changes = differences(recording, record_case(case, pins) | {"ran_with": recording["ran_with"]})
        if check and changes != kept:
            raise RecordingError(f"differs from {path.name} with {pins}")
        lines = ",\n".join("  " + json.dumps(change, ensure_ascii=False) for change in changes)
        blocks.append(f" {json.dumps(pins)}: [\n{lines}\n ]")
    if not check:
        path.write_text("{\n" + ",\n".join(blocks) + "\n}\n", "utf-8")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*")
    parser.add_argument("--check", action="store_true", help="compare, and write nothing")
    options = parser.parse_args()
    root = HERE / "conformance"
    failures = 0
    for case in [root / name for name in options.cases] or sorted(root.iterdir()):
        try:
            recording = record_case(case, "")
            settle(case.name, recording, case / "recording.json", options.check)
            if (case / "releases.json").exists():
                settle_releases(case, recording, options.check)
        except (RecordingError, OSError) as error:
            failures += 1
            print(f"{case.name}: {error}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
