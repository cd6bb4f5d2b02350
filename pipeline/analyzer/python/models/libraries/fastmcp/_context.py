from typing import Any

import _host


class Context:
    # The contexts of the requests being answered, the innermost last.
    active: list["Context"] = []
    transport = "stdio"

    def __init__(self, fastmcp: Any, **options: Any) -> None:
        self.fastmcp = fastmcp

    def __class_getitem__(cls, item: Any) -> Any:
        return cls

    async def __aenter__(self) -> "Context":
        Context.active.append(self)
        return self

    async def __aexit__(self, *details: Any) -> None:
        Context.active.pop()

    @property
    def lifespan_context(self) -> Any:
        return self.fastmcp._lifespan_result

    @property
    def request_context(self) -> Any:
        return self.fastmcp._request_context()

    def __getattr__(self, name: str) -> Any:
        return _host.unknown("client_state", f"`{name}` of a request depends on the client")
