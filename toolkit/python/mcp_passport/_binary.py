"""Finds and runs the program that the wheel carries."""

import json
import os
import subprocess
from collections.abc import Mapping, Sequence
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

Json = dict[str, Any]
StrPath = str | os.PathLike[str]


class Error(Exception):
    """The request could not be carried out. The message names the cause."""


@cache
def binary() -> Path:
    """The `mcp-passport` that was installed with this module, whatever is on the PATH."""
    for file in metadata.files("mcp-passport") or []:
        if file.name in ("mcp-passport", "mcp-passport.exe"):
            return Path(file.locate()).resolve()
    raise Error("the installed package lacks its program; install mcp-passport again")


def run(arguments: Sequence[StrPath], variables: Mapping[str, str] | None = None) -> Any:
    """The JSON that a command prints. A result that describes a failure is still a result."""
    done = subprocess.run(
        [binary(), *arguments],
        env={**os.environ, **(variables or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    if not done.stdout:
        raise Error(done.stderr.decode(errors="replace").strip().removeprefix("error: "))
    return json.loads(done.stdout)
