"""FastMCP 2: each kind of component has a manager, and mounted servers are asked at every \
listing."""

from typing import Any

from _host import is_unknown
from mcp._serving import HttpApp, key_for
from pydantic._unknowns import is_a, is_given

from .._settings import settings
from .._versions import VERSION
from ..exceptions import NotFoundError
from ..prompts import Prompt
from ..resources import ResourceTemplate, resource_from_function
from ..tools import Tool
from ._common import CommonServer, prefixed_uri
from ._proxy import proxy_of


class _Manager:
    def __init__(self, on_duplicate: str | None) -> None:
        self.on_duplicate = on_duplicate
        self._tools: dict[Any, Any] = {}
        self._prompts: dict[Any, Any] = {}
        self._resources: dict[Any, Any] = {}
        self._templates: dict[Any, Any] = {}
        self.transformations: dict[str, Any] = {}

    def _add(self, registry: dict[Any, Any], component: Any) -> Any:
        key = key_for(component.key)
        if self.on_duplicate == "ignore":
            return registry.setdefault(key, component)
        if self.on_duplicate == "error" and key in registry:
            raise ValueError(f"Component already exists: {key}")
        registry[key] = component
        return component

    def add_tool(self, tool: Any) -> Any:
        return self._add(self._tools, tool)

    def remove_tool(self, key: str) -> None:
        if key not in self._tools:
            raise NotFoundError(f"Tool {key!r} not found")
        del self._tools[key]

    def _transformed(self) -> list[Any]:
        changes = self.transformations
        return [
            changes[key].apply(tool) if key in changes else tool
            for key, tool in self._tools.items()
        ]

    async def get_tools(self) -> dict[Any, Any]:
        return _by_key(self._transformed())

    async def get_tool(self, key: str) -> Any:
        return _found(await self.get_tools(), key)

    async def has_tool(self, key: str) -> bool:
        return key in await self.get_tools()

    async def list_tools(self) -> list[Any]:
        return self._transformed()


def _by_key(components: list[Any]) -> dict[Any, Any]:
    return {key_for(component.key): component for component in components}


def _found(components: dict[Any, Any], key: str) -> Any:
    if key not in components:
        raise NotFoundError(f"Unknown component: {key}")
    return components[key]


class _Mount:
    def __init__(self, server: Any, prefix: Any, options: dict[str, Any]) -> None:
        self.server = server
        self.prefix = prefix
        self.options = options

    def renamed(self, kind: str, component: Any) -> Any:
        if is_unknown(component):
            return component
        tool_names = self.options.get("tool_names") or {}
        if kind == "tools" and component.key in tool_names:
            return component.model_copy(key=tool_names[component.key])
        if not self.prefix:
            return component
        if kind in ("tools", "prompts"):
            separator = self.options.get(kind[:-1] + "_separator") or "_"
            return component.model_copy(key=f"{self.prefix}{separator}{component.key}")
        if VERSION < (2, 4):
            return component.model_copy(key=f"{self.prefix}+{component.key}")
        name = f"{self.prefix}_{component.name}" if VERSION >= (2, 11, 3) else component.name
        return component.model_copy(
            key=prefixed_uri(component.key, self.prefix), update={"name": name}
        )


def _mount_of(arguments: tuple[Any, ...], options: dict[str, Any]) -> _Mount:
    """The prefix came first until 2.9."""
    names = ("prefix", "server") if arguments and is_a(arguments[0], str) else ("server", "prefix")
    given = {**dict(zip(names, arguments, strict=False)), **options}
    return _Mount(given.get("server", given.get("app")), given.get("prefix"), options)


class Server2(CommonServer):
    settings = settings

    def __init__(
        self, name: Any = None, instructions: Any = None, *args: Any, **options: Any
    ) -> None:
        self._prepare(name, instructions, options)
        self._tool_manager = _Manager(options.get("on_duplicate_tools"))
        self._tool_manager.transformations = dict(options.get("tool_transformations") or {})
        self._prompt_manager = _Manager(options.get("on_duplicate_prompts"))
        self._resource_manager = _Manager(options.get("on_duplicate_resources"))
        self._mounted_servers: list[_Mount] = []
        self.include_tags: Any = options.get("include_tags")
        self.exclude_tags = options.get("exclude_tags")
        self.include_fastmcp_meta = options.get("include_fastmcp_meta")
        for tool in options.get("tools") or []:
            self.add_tool(tool)
        self._setup_handlers()

    def _setup_handlers(self) -> None:
        def handler(name: str) -> Any:
            return getattr(self, f"_list_{name}_mcp" if VERSION >= (2, 13) else f"_mcp_list_{name}")

        for name in ("tools", "prompts", "resources", "resource_templates")[
            : 4 if VERSION >= (2,) else 3
        ]:
            getattr(self._mcp_server, f"list_{name}")()(handler(name))

    def _start_children(self) -> None:
        for mount in self._mounted_servers:
            mount.server._start()

    def add_tool(self, tool: Any = None, *args: Any, **options: Any) -> Any:
        if not is_a(tool, Tool):
            tool = Tool.from_function(options.pop("fn", tool), *args, **options)
        self._tool_manager.add_tool(tool)
        return tool

    def add_prompt(self, prompt: Any = None, *args: Any, **options: Any) -> Any:
        if not is_a(prompt, Prompt):
            prompt = Prompt.from_function(options.pop("fn", prompt), *args, **options)
        return self._prompt_manager._add(self._prompt_manager._prompts, prompt)

    def add_resource(self, resource: Any, key: Any = None) -> Any:
        manager = self._resource_manager
        return manager._add(
            manager._templates if is_a(resource, ResourceTemplate) else manager._resources, resource
        )

    add_template = add_resource

    def add_resource_fn(self, fn: Any, uri: str, **options: Any) -> None:
        self.add_resource(resource_from_function(fn, uri, **options))

    def remove_tool(self, name: str) -> None:
        self._tool_manager.remove_tool(name)

    def add_tool_transformation(self, tool_name: str, transformation: Any) -> None:
        self._tool_manager.transformations[tool_name] = transformation

    def mount(self, *arguments: Any, **options: Any) -> None:
        self._mounted_servers.append(_mount_of(arguments, options))

    async def import_server(self, *arguments: Any, **options: Any) -> None:
        mount = _mount_of(arguments, options)
        adders = {"tools": self.add_tool, "prompts": self.add_prompt}
        for kind in ("tools", "prompts", "resources", "resourceTemplates"):
            for component in await _everything_of(mount.server, kind):
                adders.get(kind, self.add_resource)(mount.renamed(kind, component))

    @classmethod
    def as_proxy(cls, backend: Any, **options: Any) -> Any:
        return proxy_of(cls, backend, options)

    from_client = as_proxy

    def _own(self, kind: str) -> list[Any]:
        if kind == "tools":
            return self._tool_manager._transformed()
        if kind == "prompts":
            return list(self._prompt_manager._prompts.values())
        manager = self._resource_manager
        return list((manager._resources if kind == "resources" else manager._templates).values())

    def _with_own(self, kind: str, mounted: list[Any]) -> list[Any]:
        """Of two components with one key, the later wins."""
        return [*self._own(kind), *mounted] if VERSION >= (2, 13) else [*mounted, *self._own(kind)]

    async def _everything(self, kind: str) -> dict[Any, Any]:
        mounted = []
        for mount in self._mounted_servers:
            mounted.extend(
                [
                    mount.renamed(kind, component)
                    for component in await _everything_of(mount.server, kind)
                ]
            )
        return _by_key(self._with_own(kind, mounted))

    async def get_tools(self) -> dict[Any, Any]:
        return await self._everything("tools")

    async def get_prompts(self) -> dict[Any, Any]:
        return await self._everything("prompts")

    async def get_resources(self) -> dict[Any, Any]:
        return await self._everything("resources")

    async def get_resource_templates(self) -> dict[Any, Any]:
        return await self._everything("resourceTemplates")

    async def get_tool(self, key: str) -> Any:
        return _found(await self.get_tools(), key)

    async def get_prompt(self, key: str) -> Any:
        return _found(await self.get_prompts(), key)

    async def get_resource(self, key: str) -> Any:
        return _found(await self.get_resources(), key)

    def _should_enable_component(self, component: Any) -> Any:
        if is_unknown(component):
            return True
        if not component.enabled or any([tag in component.tags for tag in self.exclude_tags or ()]):
            return False
        return not is_given(self.include_tags) or any(
            [tag in component.tags for tag in self.include_tags]
        )

    async def _enabled(self, kind: str) -> list[Any]:
        mounted = []
        for mount in self._mounted_servers:
            components = (
                [mount.server] if is_unknown(mount.server) else await mount.server._offered(kind)
            )
            mounted.extend([mount.renamed(kind, component) for component in components])
        found = self._with_own(kind, mounted)
        return list(
            _by_key(
                [component for component in found if self._should_enable_component(component)]
            ).values()
        )

    async def _list_tools(self, context: Any = None) -> list[Any]:
        return await (self._enabled("tools") if VERSION >= (2, 13) else self._offered("tools"))

    async def _list_tools_middleware(self) -> Any:
        return await self._offered("tools")

    async def _offered(self, kind: str) -> Any:
        if kind == "tools" and VERSION >= (2, 13):
            return await self._through_middleware(kind, self._list_tools)
        return await self._through_middleware(kind, lambda context: self._enabled(kind))

    def _on_wire(self, components: list[Any], method: str, key_field: str) -> list[Any]:
        meta = (
            self.include_fastmcp_meta
            if is_given(self.include_fastmcp_meta)
            else settings.include_fastmcp_meta
        )
        return [
            getattr(item, method)(**{key_field: item.key}, include_fastmcp_meta=meta)
            for item in components
        ]

    async def _list_tools_mcp(self) -> list[Any]:
        tools = await (self._list_tools_middleware() if VERSION >= (2, 13) else self._list_tools())
        self._listed_tools = _by_key(tools)
        return self._on_wire(tools, "to_mcp_tool", "name")

    async def _list_prompts_mcp(self) -> list[Any]:
        return self._on_wire(await self._offered("prompts"), "to_mcp_prompt", "name")

    async def _list_resources_mcp(self) -> list[Any]:
        return self._on_wire(await self._offered("resources"), "to_mcp_resource", "uri")

    async def _list_resource_templates_mcp(self) -> list[Any]:
        return self._on_wire(
            await self._offered("resourceTemplates"), "to_mcp_template", "uriTemplate"
        )

    _mcp_list_tools = _list_tools_mcp
    _mcp_list_prompts = _list_prompts_mcp
    _mcp_list_resources = _list_resources_mcp
    _mcp_list_resource_templates = _list_resource_templates_mcp

    async def run_sse_async(self, *args: Any, **options: Any) -> None:
        await self.run_http_async(transport="sse")

    async def run_streamable_http_async(self, *args: Any, **options: Any) -> None:
        await self.run_http_async()

    def sse_app(self, *args: Any, **options: Any) -> HttpApp:
        return self.http_app(transport="sse")

    def streamable_http_app(self, *args: Any, **options: Any) -> HttpApp:
        return self.http_app()

    if VERSION >= (2, 14):
        del run_sse_async, run_streamable_http_async, sse_app, streamable_http_app, add_resource_fn


async def _everything_of(server: Any, kind: str) -> list[Any]:
    return [server] if is_unknown(server) else list((await server._everything(kind)).values())
