from typing import TYPE_CHECKING, Any

from .._context import Context
from .._versions import V3
from ._proxy import proxy_of

__all__ = ["Context", "FastMCP", "create_proxy"]

if TYPE_CHECKING:
    FastMCP: Any
elif V3:
    from ._server3 import Server3

    FastMCP = type("FastMCP", (Server3,), {})
else:
    from ._server2 import Server2

    FastMCP = type("FastMCP", (Server2,), {})


def create_proxy(target: Any, **options: Any) -> Any:
    return proxy_of(FastMCP, target, options)
