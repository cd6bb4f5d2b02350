import sys

from mcp._versions import alias_modules

from .._openapi import (
    MCPType,
    OpenAPIProvider,
    OpenAPIResource,
    OpenAPIResourceTemplate,
    OpenAPITool,
    RouteMap,
)

__all__ = [
    "MCPType",
    "OpenAPIProvider",
    "OpenAPIResource",
    "OpenAPIResourceTemplate",
    "OpenAPITool",
    "RouteMap",
]

alias_modules(
    __name__, {path: sys.modules[__name__] for path in ("components", "provider", "routing")}
)
