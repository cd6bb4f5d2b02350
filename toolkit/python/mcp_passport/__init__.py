"""Identify live MCP servers, analyse packages without running them, and query the dataset."""

from ._binary import Error, binary
from ._commands import ProbeReport, analyze, check, diff, identify_http, identify_stdio, search
from ._snapshot import Snapshot, load_snapshot

__all__ = [
    "Error",
    "ProbeReport",
    "Snapshot",
    "analyze",
    "binary",
    "check",
    "diff",
    "identify_http",
    "identify_stdio",
    "load_snapshot",
    "search",
]
