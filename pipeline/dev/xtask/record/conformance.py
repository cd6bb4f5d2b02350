"""Records a language's conformance servers, or checks that their recordings still hold.

A case is a folder in the front end's tests/conformance/. An optional case.json gives `args` and
`env`, where `<dir>` stands for an empty folder. An optional releases.json has other sets of pins
as keys. Under each goes what differs from recording.json, as [pointer, value] or, for what is
absent, [pointer].
"""

import argparse
import json
import shutil
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from client import LISTS, Json, Launch, RecordingError

ANALYZER = Path(__file__).resolve().parents[3] / "analyzer"


@dataclass
class Job:
    """One recording of one case."""

    case: Path
    source: Path
    """A copy of the case, to build in."""
    scratch: Path
    pins: list[str]
    """Versions in place of the case's own."""
    compiled: Path | None
    """Where to keep the compiled program as a fixture, if this job should."""

    def launch(self, offline: bool = False) -> Launch:
        path = self.case / "case.json"
        settings = json.loads(path.read_text()) if path.exists() else {}
        return Launch(settings.get("args", []), settings.get("env", {}), offline)


def indented(recording: Json) -> str:
    return json.dumps(recording, indent=1, ensure_ascii=False) + "\n"


def differences(base: Any, other: Any, pointer: str = "") -> list[list[Any]]:
    if isinstance(base, list) and isinstance(other, list) and len(base) == len(other):
        base = dict(enumerate(base))
        other = dict(enumerate(other))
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


def settle(
    label: str, recording: Json, path: Path, check: bool, layout: Callable[[Json], str] = indented
) -> None:
    """Writes a recording or, with `check`, compares it with the one that is kept."""
    if check:
        kept = json.loads(path.read_text("utf-8")) if path.exists() else {}
        if changed := [key for key, value in recording.items() if kept.get(key) != value]:
            raise RecordingError(f"differs from {path.name} in {', '.join(changed)}")
    else:
        path.write_text(layout(recording), "utf-8")
    print(f"{label}: " + ", ".join(f"{len(recording[kind])} {kind}" for kind in LISTS))


@dataclass
class Recorder:
    language: str
    record: Callable[[Job], Json]
    layout: Callable[[Json], str] = indented
    not_in_releases: tuple[str, ...] = ()
    """Keys whose differences releases.json leaves out."""

    def run(self, options: argparse.Namespace) -> None:
        folder = ANALYZER / self.language / "tests" / "conformance"
        known = sorted(path.name for path in folder.iterdir() if path.is_dir())
        if unknown := [name for name in options.cases if name not in known]:
            sys.exit(f"no case is named {unknown[0]}; there are {', '.join(known)}")
        has_failed = False
        for name in options.cases or known:
            try:
                self.settle_case(folder / name, options.check)
            except (RecordingError, OSError) as error:
                has_failed = True
                print(f"{name}: {error}", file=sys.stderr)
        sys.exit(has_failed)

    def record_copy(self, case: Path, pins: list[str], compiled: Path | None = None) -> Json:
        with tempfile.TemporaryDirectory(prefix="record-") as folder:
            source = shutil.copytree(case, Path(folder) / "source")
            return self.record(Job(case, source, Path(folder), pins, compiled))

    def settle_case(self, case: Path, check: bool) -> None:
        compiled = None if check else case.parents[1] / "compiled" / case.name
        recording = self.record_copy(case, [], compiled)
        settle(case.name, recording, case / "recording.json", check, self.layout)
        if (case / "releases.json").exists():
            self.settle_releases(case, recording, check)

    def settle_releases(self, case: Path, recording: Json, check: bool) -> None:
        path = case / "releases.json"
        unchanged = {key: recording[key] for key in self.not_in_releases}
        blocks = []
        for pins, kept in json.loads(path.read_text("utf-8")).items():
            changes = differences(recording, self.record_copy(case, pins.split()) | unchanged)
            if check and changes != kept:
                raise RecordingError(f"differs from {path.name} with {pins}")
            lines = ",\n".join("  " + json.dumps(change, ensure_ascii=False) for change in changes)
            blocks.append(f" {json.dumps(pins)}: [\n{lines}\n ]")
        if not check:
            path.write_text("{\n" + ",\n".join(blocks) + "\n}\n", "utf-8")


def parse_options(description: str, *folders: str) -> argparse.Namespace:
    """The options that all recorders share, after the folders that this one needs."""
    parser = argparse.ArgumentParser(
        prog=f"cargo xtask record {Path(sys.argv[0]).stem}",
        description=description,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    for name in folders:
        parser.add_argument(name, type=Path, metavar=name.upper())
    parser.add_argument("cases", nargs="*", metavar="CASE", help="all by default")
    parser.add_argument("--check", action="store_true", help="compare, and write nothing")
    return parser.parse_args()
