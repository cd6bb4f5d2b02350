import inspect
import sys
from typing import Any

from mcp import types
from mcp._versions import alias_modules
from pydantic import AnyUrl
from pydantic._unknowns import is_given, surely

from .._functions import ParsedFunction
from .._versions import V3, V4, VERSION
from ..utilities.components import FastMCPComponent, declare


class _Readable(FastMCPComponent):
    name: str = ""
    mime_type: str | None = None
    annotations: types.Annotations | None = None

    def _details(self) -> dict[str, Any]:
        return {"mimeType": self.mime_type or "text/plain", "annotations": self.annotations}


def _from_function(cls: Any, fn: Any, uri: Any, options: dict[str, Any]) -> Any:
    options["name"] = options.get("name") or getattr(fn, "__name__", None) or type(fn).__name__
    if not is_given(options.get("description")):
        options["description"] = inspect.getdoc(fn) if VERSION >= (2, 9) else fn.__doc__
    if (
        V3
        and not is_given(options.get("mime_type"))
        and surely(str(uri).lower().startswith("ui://"))
    ):
        options["mime_type"] = "text/html;profile=mcp-app"
    return cls(fn=fn, **options)


class Resource(_Readable):
    KEY_PREFIX = "resource"

    uri: AnyUrl

    def model_post_init(self, context: Any, /) -> None:
        super().model_post_init(context)
        self.name = self.name or str(self.uri)

    def _identity(self) -> Any:
        return str(self.uri)

    @classmethod
    def from_function(cls, fn: Any, uri: Any, name: Any = None, **options: Any) -> Any:
        if VERSION < (2, 7):
            return FunctionResource(fn=fn, uri=uri, name=name or "", **options)
        return _from_function(FunctionResource, fn, uri, {"uri": uri, "name": name, **options})

    def to_mcp_resource(self, **overrides: Any) -> Any:
        overrides["uri"] = str(overrides.get("uri", self.uri))
        return self._listed(types.Resource, self._details(), overrides)


class FunctionResource(Resource):
    pass


class TextResource(Resource):
    pass


class BinaryResource(Resource):
    pass


class FileResource(Resource):
    pass


class HttpResource(Resource):
    mime_type: str | None = "application/json"


class DirectoryResource(Resource):
    mime_type: str | None = "application/json"


class ResourceTemplate(_Readable):
    KEY_PREFIX = "template"

    uri_template: str

    def _identity(self) -> Any:
        return self.uri_template

    @classmethod
    def from_function(cls, fn: Any, uri_template: str, name: Any = None, **options: Any) -> Any:
        return _from_function(
            cls, fn, uri_template, {"uri_template": uri_template, "name": name, **options}
        )

    def to_mcp_template(self, **overrides: Any) -> Any:
        return self._listed(
            types.ResourceTemplate, {"uriTemplate": self.uri_template, **self._details()}, overrides
        )


FunctionResourceTemplate = ResourceTemplate


def resource_from_function(fn: Any, uri: Any, **options: Any) -> Any:
    """A template if there is anything for a client to fill in, else a resource."""
    if surely("{" in uri) or ParsedFunction(fn).parameters:
        return ResourceTemplate.from_function(fn, uri, **options)
    return Resource.from_function(fn, uri, **options)


def _resource(uri: str, **options: Any) -> Any:
    return lambda function: declare(function, "resource", {"uri": uri, **options})


resource: Any = _resource if V3 else sys.modules[__name__]
_PATHS = ("base", "function_resource", "template", "types", *(() if V4 else ("resource",)))
alias_modules(__name__, {path: sys.modules[__name__] for path in _PATHS})
