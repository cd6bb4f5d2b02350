from collections.abc import Callable
from typing import Any

from pydantic._unknowns import unmodelled, without_none

from ._highlevel.resources import TextResource
from .extension import Extension, ResourceBinding, ToolBinding

APP_MIME_TYPE = "text/html;profile=mcp-app"


class Apps(Extension):
    def __init__(self) -> None:
        self._tools: list[ToolBinding] = []
        self._resources: list[ResourceBinding] = []

    def tool(
        self,
        *,
        resource_uri: str,
        visibility: Any = None,
        meta: dict[str, Any] | None = None,
        **options: Any,
    ) -> Callable[[Any], Any]:
        interface = without_none({"resourceUri": resource_uri, "visibility": visibility})

        def register(function: Any) -> Any:
            self._tools.append(ToolBinding(function, {**(meta or {}), "ui": interface}, options))
            return function

        return register

    def add_html_resource(
        self,
        uri: str,
        html: str,
        *,
        name: Any = None,
        title: Any = None,
        description: Any = None,
        **interface: Any,
    ) -> None:
        meta = unmodelled("the settings of an app's page") if without_none(interface) else None
        self.add_resource(
            TextResource(
                uri=uri, name=name, title=title, description=description, text=html, meta=meta
            )
        )

    def add_resource(self, resource: Any) -> None:
        self._resources.append(
            ResourceBinding(resource.model_copy(update={"mime_type": APP_MIME_TYPE}))
        )

    def tools(self) -> list[ToolBinding]:
        return self._tools

    def resources(self) -> list[ResourceBinding]:
        return self._resources
