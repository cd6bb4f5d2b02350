import sys
from collections.abc import Callable
from typing import Any

from mcp._versions import alias_modules

from ..prompts import Prompt
from ..resources import resource_from_function
from ..tools import Tool


def _marker(kind: str, options: dict[str, Any]) -> Callable[[Any], Any]:
    def mark(function: Any) -> Any:
        setattr(
            function,
            f"_mcp_{kind}_registration",
            {**options, "name": options["name"] or function.__name__},
        )
        return function

    return mark


def mcp_tool(name: str | None = None, **options: Any) -> Callable[[Any], Any]:
    return _marker("tool", {"name": name, **options})


def mcp_prompt(name: str | None = None, **options: Any) -> Callable[[Any], Any]:
    return _marker("prompt", {"name": name, **options})


def mcp_resource(uri: str, *, name: str | None = None, **options: Any) -> Callable[[Any], Any]:
    return _marker("resource", {"uri": uri, "name": name, **options})


class MCPMixin:
    def _marked(
        self, kind: str, prefix: str | None, separator: str
    ) -> list[tuple[Any, dict[str, Any]]]:
        members = {
            name: value
            for base in reversed(type(self).__mro__[:-1])
            for name, value in vars(base).items()
        }
        marked = []
        for name in sorted(members):
            options = getattr(
                getattr(members[name], "__func__", members[name]), f"_mcp_{kind}_registration", None
            )
            if isinstance(options, dict) and options.get("enabled") is not False:
                prefixed = {
                    key: f"{prefix}{separator}{options[key]}"
                    for key in ("name", "uri")
                    if key in options
                }
                marked.append((getattr(self, name), {**options, **(prefixed if prefix else {})}))
        return marked

    def register_tools(
        self, mcp_server: Any, prefix: str | None = None, separator: str = "_"
    ) -> None:
        for method, options in self._marked("tool", prefix, separator):
            mcp_server.add_tool(Tool.from_function(method, **options))

    def register_prompts(
        self, mcp_server: Any, prefix: str | None = None, separator: str = "_"
    ) -> None:
        for method, options in self._marked("prompt", prefix, separator):
            mcp_server.add_prompt(Prompt.from_function(method, **options))

    def register_resources(
        self, mcp_server: Any, prefix: str | None = None, separator: str = "+"
    ) -> None:
        for method, options in self._marked("resource", prefix, separator):
            mcp_server.add_resource(resource_from_function(method, **options))

    def register_all(self, mcp_server: Any, prefix: str | None = None, **separators: str) -> None:
        self.register_tools(mcp_server, prefix, separators.get("tool_separator", "_"))
        self.register_resources(mcp_server, prefix, separators.get("resource_separator", "+"))
        self.register_prompts(mcp_server, prefix, separators.get("prompt_separator", "_"))


alias_modules(__name__, {"mcp_mixin": sys.modules[__name__]})
