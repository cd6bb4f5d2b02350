"""Which release of FastMCP is modelled."""

from typing import Any

import _host

VERSION = _host.version("fastmcp")
V3 = VERSION >= (3,)
V4 = VERSION >= (4,)


def was_removed(name: str, release: tuple[int, ...]) -> bool:
    """Whether the chosen release is too new to have `name`. If so, the caller raises what \
FastMCP would."""
    if VERSION >= release:
        _host.note_absent("fastmcp", name, "<" + ".".join([str(part) for part in release]))
    return VERSION >= release


def refuse_removed(options: dict[str, Any], releases: dict[str, tuple[int, ...]]) -> None:
    for name in options:
        if name in releases and was_removed(name, releases[name]):
            raise TypeError(f"unexpected keyword argument '{name}'")


def refuse_removed_module(name: str, release: tuple[int, ...]) -> None:
    if was_removed(name, release):
        raise ModuleNotFoundError(f"No module named '{name}'")
