"""The protocol types under the name of their own distribution, which came with the SDK's 2.x."""

from typing import Any

from mcp import types
from mcp._versions import V2, require

require(V2, __name__)


def __getattr__(name: str) -> Any:
    return getattr(types, name)
