from typing import Any

from .._versions import V2, require

require(V2, __name__)


class ToolBinding:
    def __init__(
        self, fn: Any, meta: dict[str, Any] | None = None, kwargs: dict[str, Any] | None = None
    ) -> None:
        self.fn = fn
        self.meta = meta
        self.kwargs = kwargs or {}


class ResourceBinding:
    def __init__(self, resource: Any) -> None:
        self.resource = resource


class Extension:
    def tools(self) -> list[ToolBinding]:
        return []

    def resources(self) -> list[ResourceBinding]:
        return []
