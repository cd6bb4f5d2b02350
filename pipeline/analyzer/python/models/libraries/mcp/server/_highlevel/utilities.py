import logging
from typing import Any

import _host
from pydantic._unknowns import unmodelled


class Context:
    def __init__(
        self, *, request_context: Any = None, fastmcp: Any = None, mcp_server: Any = None
    ) -> None:
        self.request_context = request_context
        self.fastmcp = self.mcp_server = fastmcp or mcp_server

    def __class_getitem__(cls, item: Any) -> Any:
        return cls

    def __getattr__(self, name: str) -> Any:
        return _host.unknown("client_state", f"`{name}` of a request depends on the client")

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        return unmodelled("the schema of a Context that the SDK does not inject")


class Resolve:
    def __init__(self, fn: Any) -> None:
        self.fn = fn


class Image:
    def __init__(self, *args: Any, **options: Any) -> None:
        pass


class Audio:
    def __init__(self, *args: Any, **options: Any) -> None:
        pass


class FastMCPError(Exception):
    pass


class ToolError(FastMCPError):
    pass


class ResourceError(FastMCPError):
    pass


class ValidationError(FastMCPError):
    pass


class InvalidSignature(Exception):
    pass


MCPServerError = FastMCPError


def get_logger(name: str) -> logging.Logger:
    return logging.getLogger(name)
