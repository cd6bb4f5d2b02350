"""The official Python SDK, 1.x and 2.x."""

from typing import Any

from . import types
from ._versions import V2, missing_name
from .client import Client, ClientSession, StdioServerParameters, stdio_client
from .server.stdio import stdio_server
from .shared import exceptions
from .types import ListPromptsResult, ListResourcesResult, ListToolsResult, Resource, Tool

if not V2:
    del Client


def __getattr__(name: str) -> Any:
    if name in ("McpError", "MCPError"):
        return getattr(exceptions, name)
    if name[0].isupper() and name in vars(types):
        return getattr(types, name)
    return missing_name(__name__, name, () if V2 else ("Client",))
