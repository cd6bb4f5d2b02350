"""What a request over stdio offers: no HTTP request, no headers and no token."""

from typing import Any

from .. import dependencies
from .._context import Context


def get_context() -> Context:
    if not Context.active:
        raise RuntimeError("No active context found.")
    return Context.active[-1]


def get_server() -> Any:
    return get_context().fastmcp


def get_http_request() -> Any:
    raise RuntimeError("No active HTTP request found.")


def get_http_headers(*args: Any, **options: Any) -> dict[str, str]:
    return {}


def get_access_token() -> None:
    return None


def __getattr__(name: str) -> Any:
    return getattr(dependencies, name)
