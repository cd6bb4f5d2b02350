"""Components made from an OpenAPI description."""

import re
from enum import Enum
from typing import Any

from _host import is_unknown
from pydantic._unknowns import is_given, unmodelled

from .._versions import VERSION
from ..resources import Resource, ResourceTemplate
from ..tools import Tool
from ._openapi_schemas import follow, schemas_of

METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace")
OPTIONS = (
    "client",
    "route_maps",
    "route_map_fn",
    "mcp_component_fn",
    "mcp_names",
    "tags",
    "validate_output",
)
NAME_LENGTH = 56


class MCPType(Enum):
    TOOL = "TOOL"
    RESOURCE = "RESOURCE"
    RESOURCE_TEMPLATE = "RESOURCE_TEMPLATE"
    EXCLUDE = "EXCLUDE"


class OpenAPITool(Tool):
    _client: Any
    _route: Any

    async def run(self, arguments: dict[str, Any]) -> Any:
        return await self._client.request(self._route.method, self._route.path, json=arguments)


class OpenAPIResource(Resource):
    pass


class OpenAPIResourceTemplate(ResourceTemplate):
    pass


class HTTPRoute:
    def __init__(self, path: str, method: str, operation: dict[str, Any]) -> None:
        self.path = path
        self.method = method
        self.operation_id = operation.get("operationId")
        self.summary = operation.get("summary")
        self.description = operation.get("description")
        self.tags = operation.get("tags") or []
        self.extensions = {key: value for key, value in operation.items() if key.startswith("x-")}

    def __getattr__(self, name: str) -> Any:
        return unmodelled(f"`{name}` of a route")


class RouteMap:
    def __init__(
        self,
        *,
        mcp_type: MCPType,
        methods: Any = "*",
        pattern: Any = ".*",
        tags: Any = (),
        mcp_tags: Any = (),
    ) -> None:
        self.mcp_type = mcp_type
        self.methods = methods
        self.pattern = pattern
        self.tags = tags
        self.mcp_tags = mcp_tags

    def matches(self, route: HTTPRoute) -> bool:
        if (
            self.methods != "*"
            and route.method not in self.methods
            or not re.search(self.pattern, route.path)
        ):
            return False
        return all([tag in route.tags for tag in self.tags])


def _name_of(route: HTTPRoute, names: dict[str, str]) -> str:
    if route.operation_id:
        name = names.get(route.operation_id, route.operation_id.split("__")[0])
    else:
        name = route.summary or f"{route.method}_{route.path}"
    words = re.sub(r"[^a-zA-Z0-9_]", "", re.sub(r"[\s.-]+", "_", name)).split("_")
    slug = "_".join([word for word in words if word])[:NAME_LENGTH]
    return slug or unmodelled("the name of an operation without Latin letters")


def components_of(spec: Any, options: dict[str, Any]) -> list[Any]:
    if is_unknown(spec) or VERSION < (2, 8):
        return [spec if is_unknown(spec) else unmodelled("OpenAPI in this release of FastMCP")]
    components = []
    counts: dict[tuple[MCPType, str], int] = {}
    for path, item in spec.get("paths", {}).items():
        for method in [method for method in METHODS if method in item]:
            route = HTTPRoute(path, method.upper(), item[method])
            rules = [rule for rule in options.get("route_maps") or [] if rule.matches(route)]
            kind = rules[0].mcp_type if rules else MCPType.TOOL
            if is_given(options.get("route_map_fn")):
                kind = options["route_map_fn"](route, kind) or kind
            if kind is MCPType.EXCLUDE:
                continue
            name = _name_of(route, options.get("mcp_names") or {})
            count = counts[kind, name] = counts.get((kind, name), 0) + 1
            fields = {"name": name if count == 1 else f"{name}_{count}"}
            tags = [
                *route.tags,
                *(rules[0].mcp_tags if rules else ()),
                *(options.get("tags") or ()),
            ]
            component = _component(kind, route, spec, item, {**fields, "tags": tags}, options)
            if is_given(options.get("mcp_component_fn")):
                options["mcp_component_fn"](route, component)
            components.append(component)
    return components


def _component(
    kind: MCPType, route: HTTPRoute, spec: Any, item: Any, fields: dict[str, Any], options: Any
) -> Any:
    operation, shared = item[route.method.lower()], item.get("parameters", [])
    description = route.description or route.summary
    if VERSION < (2, 14):
        description = unmodelled("how this release of FastMCP describes an operation")
    declared = [follow(spec, entry) for entry in [*operation.get("parameters", []), *shared]]
    notes = _parameter_notes(declared) if VERSION < (3,) else ""
    if kind is MCPType.TOOL:
        parameters, output = schemas_of(
            spec, operation, shared, options.get("validate_output", True)
        )
        description = (description or f"Executes {route.method} {route.path}") + notes
        return OpenAPITool(
            description=description,
            parameters=parameters,
            output_schema=output,
            _client=options.get("client"),
            _route=route,
            **fields,
        )
    fields["mime_type"] = unmodelled("the media type of an operation")
    uri = "resource://" + fields["name"]
    if kind is MCPType.RESOURCE:
        return OpenAPIResource(
            uri=uri, description=(description or f"Represents {route.path}") + notes, **fields
        )
    description = (description or f"Template for {route.path}") + notes
    names = sorted({parameter["name"] for parameter in declared if parameter["in"] == "path"})
    uri += "".join(["/{" + name + "}" for name in names])
    return OpenAPIResourceTemplate(uri_template=uri, description=description, **fields)


def _parameter_notes(parameters: list[dict[str, Any]]) -> str:
    """FastMCP 2 lists the described path parameters below a description."""
    notes: dict[str, Any] = {}
    for parameter in parameters:
        if parameter["in"] == "path":
            notes.setdefault(parameter["name"], parameter.get("description"))
    lines = [f"\n\n- **{name}**: {note}" for name, note in notes.items() if note]
    return "\n\n\n**Path Parameters:**" + "".join(lines) if lines else ""


def populate(server_class: Any, spec: Any, options: dict[str, Any]) -> Any:
    settings = {name: value for name, value in options.items() if name not in OPTIONS}
    server = server_class(
        **{"name": "OpenAPI Server" if VERSION >= (3,) else "OpenAPI FastMCP", **settings}
    )
    for component in components_of(spec, options):
        if is_unknown(component) or isinstance(component, Tool):
            server.add_tool(component)
        else:
            server.add_resource(component)
    return server


def OpenAPIProvider(openapi_spec: Any, client: Any = None, **options: Any) -> Any:
    from .providers import LocalProvider

    provider = LocalProvider("replace")
    for component in components_of(openapi_spec, {**options, "client": client}):
        provider._add_component(component)
    return provider
