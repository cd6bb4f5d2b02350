"""Run every command of some pages, each page in an empty folder that is also its home.

usage: tutorials.py PAGE..., with the programs that they use on the PATH

An `sh` block is a script that must succeed. In a `console` block a command follows `$ `, and must
exit 0 unless it ends in `# exits N`. The lines after it must be printed in that order; `…` stands
for any text, and runs of spaces count as one.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path


def steps(page: str) -> Iterator[tuple[str, list[str]]]:
    for kind, block in re.findall(r"^```(sh|console)\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        if kind == "sh":
            yield block, []
            continue
        for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            command, *shown = step.splitlines()
            yield command, shown


def fault(command: str, shown: list[str], folder: str) -> str | None:
    done = subprocess.run(
        ["bash", "-ec", command],
        cwd=folder,
        env={"PATH": os.environ["PATH"], "HOME": folder, "LANG": "C.UTF-8"},
        input="",
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    stated = re.search(r"# exits (\d+)$", command)
    if done.returncode != (int(stated[1]) if stated else 0):
        return f"it exits {done.returncode}:\n{done.stdout}"
    printed = (" ".join(line.split()) for line in done.stdout.splitlines())
    for line in (" ".join(line.split()) for line in shown):
        pattern = ".*".join(map(re.escape, line.split("…")))
        if line not in ("", "…") and not any(re.fullmatch(pattern, it) for it in printed):
            return f"it does not print {line!r}:\n{done.stdout}"
    return None


def main() -> None:
    ran = faults = 0
    for page in map(Path, sys.argv[1:]):
        with tempfile.TemporaryDirectory() as folder:
            for command, shown in steps(page.read_text(encoding="utf-8")):
                ran += 1
                if found := fault(command, shown, folder):
                    faults += 1
                    print(f"{page.name}: {command}\n{found}")
    print(f"{ran} steps run, {faults} failed")
    sys.exit(1 if faults or not ran else 0)


if __name__ == "__main__":
    main()
