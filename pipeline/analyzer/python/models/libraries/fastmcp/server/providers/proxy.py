from typing import Any

import _host
from mcp.client import remote_answer

from .._proxy import FastMCPProxy, ProxyClient, StatefulProxyClient

__all__ = ["FastMCPProxy", "ProxyClient", "ProxyProvider", "StatefulProxyClient"]


def ProxyProvider(*args: Any, **options: Any) -> Any:
    _host.note_client()
    return remote_answer()
