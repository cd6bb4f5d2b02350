"""The client side. Whatever another server answers is unknown."""

import sys
from typing import Any

import _host

from .._serving import Scope
from .._versions import alias_modules


def remote_answer() -> Any:
    return _host.unknown("remote_server", "it comes from another MCP server at run time")


class StdioServerParameters:
    def __init__(self, **settings: Any) -> None:
        for name, value in {"args": [], "env": None, "cwd": None, **settings}.items():
            setattr(self, name, value)


def stdio_client(*args: Any, **options: Any) -> Scope:
    _host.note_client()
    return Scope((remote_answer(), remote_answer()))


sse_client = websocket_client = stdio_client


def streamable_http_client(*args: Any, **options: Any) -> Scope:
    _host.note_client()
    # Releases differ in how many values they hand over.
    return Scope(remote_answer())


streamablehttp_client = streamable_http_client


class ClientSession:
    def __init__(self, *args: Any, **options: Any) -> None:
        pass

    def __class_getitem__(cls, item: Any) -> Any:
        return cls

    async def __aenter__(self) -> "ClientSession":
        _host.note_client()
        return self

    async def __aexit__(self, *details: Any) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        return remote_answer()


class Client(ClientSession):
    pass


_PATHS = ("client", "session", "sse", "stdio", "streamable_http", "websocket")
alias_modules(__name__, {path: sys.modules[__name__] for path in _PATHS})
