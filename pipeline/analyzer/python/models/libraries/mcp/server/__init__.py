from typing import Any

from .._versions import V2, missing_name
from .lowlevel import NotificationOptions, Server
from .lowlevel.server import RequestContext as ServerRequestContext
from .models import InitializationOptions


def __getattr__(name: str) -> Any:
    if name == "MCPServer" and V2:
        from .mcpserver import MCPServer

        return MCPServer
    if name == "FastMCP" and not V2:
        from .fastmcp import FastMCP

        return FastMCP
    return missing_name(__name__, name, ("FastMCP", "MCPServer"))
