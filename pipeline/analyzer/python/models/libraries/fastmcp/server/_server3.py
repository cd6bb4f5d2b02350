"""FastMCP 3 and 4: a server gathers components from providers and passes them through \
transforms."""

import inspect
from typing import Any

from _host import is_calling, is_unknown
from mcp._serving import key_for
from mcp._versions import V2 as SDK_2
from mcp.server.lowlevel.server import LISTS
from pydantic._unknowns import is_a, is_given, unmodelled

from .._versions import V4, VERSION, refuse_removed
from ..exceptions import NotFoundError
from ..tools.tool_transform import ToolTransformConfig
from ..utilities.json_schema import is_object_schema
from ._common import CommonServer
from ._proxy import proxy_of
from .middleware import DereferenceRefsMiddleware
from .providers import AggregateProvider, FastMCPProvider, LocalProvider, ask
from .transforms import Namespace, ToolTransform, is_enabled

# For each list: its name in methods, and the method that puts a component on the wire.
KINDS = {
    "tools": ("tools", "to_mcp_tool"),
    "prompts": ("prompts", "to_mcp_prompt"),
    "resources": ("resources", "to_mcp_resource"),
    "resourceTemplates": ("resource_templates", "to_mcp_template"),
}


def _version_order(version: Any) -> Any:
    if version is None:
        return []
    parts = version.removeprefix("v").split(".")
    return (
        [int(part) for part in parts]
        if all([part.isdigit() for part in parts])
        else unmodelled("this version")
    )


def _newest(components: list[Any]) -> list[Any]:
    """One component for each name: the highest version, or the first."""
    chosen: dict[Any, Any] = {}
    versions: dict[Any, list[Any]] = {}
    for component in components:
        key = key_for(component._identity())
        if is_unknown(component) or not is_given(component.version):
            chosen.setdefault(key, component)
            continue
        known = versions[key] = sorted(
            [*versions.get(key, []), component.version], key=_version_order, reverse=True
        )
        best = component if known[0] == component.version else chosen[key]
        meta = best.meta or {}
        chosen[key] = best.model_copy(
            update={"meta": {**meta, "fastmcp": {**meta.get("fastmcp", {}), "versions": known}}}
        )
    return list(chosen.values())


def _with_object_output(tool: Any) -> Any:
    schema = tool.output_schema
    if VERSION < (4, 2) or not is_a(schema, dict) or schema.get("type") == "object":
        return tool
    changed = (
        {**schema, "type": "object"}
        if is_object_schema(schema)
        else unmodelled("wrapping this output schema")
    )
    return tool.model_copy(update={"output_schema": changed})


class Server3(CommonServer, AggregateProvider):
    def __init__(self, name: Any = None, instructions: Any = None, **options: Any) -> None:
        self._local_provider = self.local_provider = LocalProvider(
            options.get("on_duplicate") or "warn"
        )
        AggregateProvider.__init__(self, [self._local_provider, *(options.get("providers") or [])])
        self._prepare(name, instructions, options)
        self._transforms.extend(options.get("transforms") or [])
        for tool in options.get("tools") or []:
            self.add_tool(tool)
        if options.get("dereference_schemas", True):
            self.middleware.append(DereferenceRefsMiddleware())
        self._setup_handlers()

    def _setup_handlers(self) -> None:
        for kind, (name, _) in KINDS.items():
            if SDK_2:
                self._mcp_server.add_request_handler(
                    LISTS[kind][0], None, getattr(self, f"_on_list_{name}")
                )
            else:
                getattr(self._mcp_server, f"list_{name}")()(self._old_style_handler(name))

    def _old_style_handler(self, name: str) -> Any:
        answer = getattr(self, f"_list_{name}_mcp")
        # The SDK passes the request only to a handler that has a parameter for it.
        takes_request = name != "tools" or inspect.signature(answer).parameters
        return (lambda: answer(None)) if takes_request else answer

    def _start_children(self) -> None:
        AggregateProvider._start_children(self)

    def add_tool(self, tool: Any) -> Any:
        return self._local_provider.add_tool(tool)

    def add_prompt(self, prompt: Any) -> Any:
        return self._local_provider.add_prompt(prompt)

    def add_resource(self, resource: Any) -> Any:
        return self._local_provider.add_resource(resource)

    add_template = add_resource

    def remove_tool(self, name: str, version: str | None = None) -> None:
        try:
            self._local_provider.remove_tool(name, version)
        except KeyError:
            raise NotFoundError(f"Tool {name!r} not found") from None

    def add_tool_transformation(self, tool_name: str, transformation: Any) -> None:
        self.add_transform(ToolTransform({tool_name: transformation}))

    def add_extension(self, extension: Any) -> None:
        """Extensions add methods to the protocol, and nothing to its lists."""

    def mount(self, server: Any, namespace: Any = None, *args: Any, **options: Any) -> None:
        refuse_removed(options, {"prefix": (4,), "as_proxy": (4,)})
        provider = FastMCPProvider(server)
        if options.get("tool_names"):
            renames = {
                old: ToolTransformConfig(name=new) for old, new in options["tool_names"].items()
            }
            provider.add_transform(ToolTransform(renames))
        self.add_provider(provider, namespace=namespace or options.get("prefix") or "")

    async def import_server(self, server: Any, prefix: Any = None) -> None:
        for name, _ in KINDS.values():
            components = await ask(server, name)
            for component in (
                await Namespace(prefix).list_tools(components) if prefix else components
            ):
                self._local_provider._add_component(component)

    @classmethod
    def as_proxy(cls, backend: Any, **options: Any) -> Any:
        return proxy_of(cls, backend, options)

    async def _visible(self, kind: str, run_middleware: bool) -> Any:
        name = KINDS[kind][0]
        if run_middleware:
            return await self._through_middleware(
                kind, lambda _: getattr(self, f"list_{name}")(run_middleware=False)
            )
        visible = [
            component for component in await self._transformed(name) if is_enabled(component)
        ]
        if kind == "tools" and not is_calling():
            self._listed_tools = {key_for(tool.name): tool for tool in _newest(visible)}
        return visible

    async def list_tools(self, *, run_middleware: bool = True) -> Any:
        return await self._visible("tools", run_middleware)

    async def list_prompts(self, *, run_middleware: bool = True) -> Any:
        return await self._visible("prompts", run_middleware)

    async def list_resources(self, *, run_middleware: bool = True) -> Any:
        return await self._visible("resources", run_middleware)

    async def list_resource_templates(self, *, run_middleware: bool = True) -> Any:
        return await self._visible("resourceTemplates", run_middleware)

    async def _named(self, kind: str, identity: str) -> Any:
        found = [
            item
            for item in _newest(await self._visible(kind, False))
            if item._identity() == identity
        ]
        return found[0] if found else None

    async def get_tool(self, name: str, version: Any = None) -> Any:
        return await self._named("tools", name)

    async def get_prompt(self, name: str, version: Any = None) -> Any:
        return await self._named("prompts", name)

    async def get_resource(self, uri: str, version: Any = None) -> Any:
        return await self._named("resources", uri)

    async def _answer(self, kind: str) -> Any:
        name, method = KINDS[kind]
        components = _newest(list(await getattr(self, f"list_{name}")()))
        if kind == "tools":
            components = [_with_object_output(tool) for tool in components]
        return LISTS[kind][2](**{kind: [getattr(component, method)() for component in components]})

    async def _list_tools_mcp(self, *request: Any) -> Any:
        return await self._answer("tools")

    async def _list_prompts_mcp(self, *request: Any) -> Any:
        return await self._answer("prompts")

    async def _list_resources_mcp(self, *request: Any) -> Any:
        return await self._answer("resources")

    async def _list_resource_templates_mcp(self, *request: Any) -> Any:
        return await self._answer("resourceTemplates")

    _on_list_tools = _list_tools_mcp
    _on_list_prompts = _list_prompts_mcp
    _on_list_resources = _list_resources_mcp
    _on_list_resource_templates = _list_resource_templates_mcp

    if V4:
        del import_server, add_tool_transformation
