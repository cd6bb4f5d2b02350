"""FastMCP 2, 3 and 4."""

from typing import Any

from mcp._versions import missing_name

from ._settings import settings
from ._versions import VERSION, was_removed
from .client import Client
from .server import Context, FastMCP
from .utilities import types as _types

__version__ = ".".join([str(part) for part in VERSION])


def __getattr__(name: str) -> Any:
    if name != "Image":
        return missing_name(__name__, name, ())
    if was_removed(name, (2, 14)):
        raise ImportError("cannot import name 'Image' from 'fastmcp'")
    return _types.Image
