import sys

from mcp._versions import alias_modules

from .._versions import refuse_removed_module
from ._openapi import (
    HTTPRoute,
    MCPType,
    OpenAPIResource,
    OpenAPIResourceTemplate,
    OpenAPITool,
    RouteMap,
)

__all__ = [
    "HTTPRoute",
    "MCPType",
    "OpenAPIResource",
    "OpenAPIResourceTemplate",
    "OpenAPITool",
    "RouteMap",
]

refuse_removed_module(__name__, (4,))
alias_modules(__name__, {path: sys.modules[__name__] for path in ("components", "routing")})
