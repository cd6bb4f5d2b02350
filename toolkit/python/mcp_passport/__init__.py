"""Identify live MCP servers, analyse packages without running them, and load the dataset."""

from ._binary import Error, binary
from ._commands import ProbeReport, analyze, identify_http, identify_stdio
from ._snapshot import Snapshot, load_snapshot

__all__ = [
    "Error",
    "ProbeReport",
    "Snapshot",
    "analyze",
    "binary",
    "identify_http",
    "identify_stdio",
    "load_snapshot",
]
