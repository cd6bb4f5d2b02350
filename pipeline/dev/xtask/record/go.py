"""Records what the Go conformance servers list on the real SDKs.

A case is a module with one program. Its pins are `module@version`.
"""

import re

from client import Installed, Json, RecordingError, record, run
from conformance import Job, Recorder, parse_options

REQUIREMENT = re.compile(r"(\S+) (v\d\S+)")


def record_case(job: Job) -> Json:
    manifest = job.source / "go.mod"
    wanted = dict(REQUIREMENT.findall(manifest.read_text()))
    for pin in job.pins:
        run(["go", "mod", "edit", "-require", pin], job.source)
        module, _, version = pin.partition("@")
        wanted[module] = version
    run(["go", "build", "-mod=mod", "-trimpath", "-o", f"{job.scratch}/bin/", "./..."], job.source)
    selected = dict(REQUIREMENT.findall(manifest.read_text()))
    if moved := [
        name for name, version in wanted.items() if selected.get(name, version) != version
    ]:
        raise RecordingError(f"the build selects other versions of {', '.join(moved)}")
    program = next((job.scratch / "bin").iterdir())
    return record(Installed([str(program)], wanted), job.launch(offline=True), job.scratch)


if __name__ == "__main__":
    Recorder("go", record_case, not_in_releases=("ran_with",)).run(parse_options(__doc__))
