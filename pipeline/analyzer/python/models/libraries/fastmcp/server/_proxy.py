from typing import Any

import _host
from mcp.client import remote_answer
from pydantic._unknowns import is_a

from ..client import Client
from ._common import CommonServer

ProxyClient = StatefulProxyClient = Client


def proxy_of(server_class: Any, backend: Any, options: dict[str, Any]) -> Any:
    """A server in the same process is listed as if mounted. Any other backend is unknown."""
    if is_a(backend, Client):
        backend = backend.transport
    if not is_a(backend, CommonServer):
        _host.note_client()
        backend = remote_answer()
    proxy = server_class(**options)
    proxy.mount(server=backend)
    return proxy


def FastMCPProxy(client: Any = None, *, client_factory: Any = None, **options: Any) -> Any:
    from .server import FastMCP

    return proxy_of(FastMCP, client, options)
