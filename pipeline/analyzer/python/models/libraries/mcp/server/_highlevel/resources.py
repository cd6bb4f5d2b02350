from typing import Any

from pydantic import AnyUrl, BaseModel
from pydantic._unknowns import is_given

from ... import types
from ..._serving import key_for
from ..._versions import V2, VERSION

_Uri: Any = str if V2 else AnyUrl


class _Described(BaseModel):
    name: str | None = None
    title: str | None = None
    description: str | None = None
    mime_type: str = "text/plain"
    icons: list[types.Icon] | None = None
    annotations: types.Annotations | None = None
    meta: dict[str, Any] | None = None
    fn: Any = None

    def _details(self) -> dict[str, Any]:
        details = {"name": self.name, "description": self.description, "mimeType": self.mime_type}
        if VERSION < (1, 10):
            return details
        return {
            **details,
            "title": self.title,
            "icons": self.icons,
            "annotations": self.annotations,
            "_meta": self.meta,
        }


def _from_function(cls: Any, fn: Any, options: dict[str, Any]) -> Any:
    options["name"] = options.get("name") or fn.__name__
    options["description"] = options.get("description") or fn.__doc__ or ""
    options["mime_type"] = options.get("mime_type") or "text/plain"
    return cls(fn=fn, **options)


class Resource(_Described):
    model_config = {"extra": "allow"}

    uri: _Uri

    def model_post_init(self, context: Any, /) -> None:
        self.name = self.name or str(self.uri)

    def _listed(self) -> Any:
        return types.Resource(uri=self.uri, **self._details())


class FunctionResource(Resource):
    @classmethod
    def from_function(cls, fn: Any, uri: str, name: str | None = None, **options: Any) -> Any:
        if VERSION < (1, 9):
            return cls(
                fn=fn,
                uri=uri,
                name=name,
                **{key: value for key, value in options.items() if is_given(value)},
            )
        return _from_function(cls, fn, {"uri": uri, "name": name, **options})


class TextResource(Resource):
    pass


class BinaryResource(Resource):
    pass


class FileResource(Resource):
    pass


class HttpResource(Resource):
    mime_type: str = "application/json"


class DirectoryResource(Resource):
    mime_type: str = "application/json"


class ResourceTemplate(_Described):
    uri_template: str

    @classmethod
    def from_function(
        cls, fn: Any, uri_template: str, name: str | None = None, **options: Any
    ) -> Any:
        return _from_function(cls, fn, {"uri_template": uri_template, "name": name, **options})

    def _listed(self) -> Any:
        details = self._details()
        if VERSION < (1, 14, 1):
            del details["mimeType"]
        return types.ResourceTemplate(uriTemplate=self.uri_template, **details)


class ResourceManager:
    def __init__(self, warn_on_duplicate_resources: bool = True) -> None:
        self._resources: dict[str, Resource] = {}
        self._templates: dict[str, ResourceTemplate] = {}

    def add_resource(self, resource: Resource) -> Resource:
        return self._resources.setdefault(key_for(str(resource.uri)), resource)

    def add_template(self, fn: Any, uri_template: str, *args: Any, **options: Any) -> Any:
        template = ResourceTemplate.from_function(fn, uri_template, *args, **options)
        self._templates[key_for(uri_template)] = template
        return template

    def list_resources(self) -> list[Resource]:
        return list(self._resources.values())

    def list_templates(self) -> list[ResourceTemplate]:
        return list(self._templates.values())
