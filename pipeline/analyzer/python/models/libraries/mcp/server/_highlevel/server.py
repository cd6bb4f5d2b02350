import inspect
from collections.abc import Callable
from typing import Any

import _host
from _host import is_unknown
from pydantic._unknowns import is_given, surely, unmodelled

from ... import _keywords, types
from ..._serving import HttpApp, Scope
from ..._versions import V2, VERSION
from ..lowlevel.server import RequestContext, Server
from ..streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from .prompts import Prompt, PromptManager
from .resources import FunctionResource, ResourceManager
from .tools import ToolManager
from .utilities import Context

__all__ = ["Context", "FastMCP", "MCPServer", "Settings", "StreamableHTTPASGIApp"]

DEFAULT_SETTINGS = {
    "debug": False,
    "log_level": "INFO",
    "host": "127.0.0.1",
    "port": 8000,
    "mount_path": "/",
    "sse_path": "/sse",
    "message_path": "/messages/",
    "streamable_http_path": "/mcp",
    "json_response": False,
    "stateless_http": False,
    "lifespan": None,
    "auth": None,
}
# Real members that play no part in listing.
UNMODELLED = (
    "get_prompt",
    "read_resource",
    "dependencies",
    "_auth_server_provider",
    "_event_store",
    "_token_verifier",
)


class Settings:
    def __init__(self, given: dict[str, Any]) -> None:
        for name, value in {**DEFAULT_SETTINGS, **given}.items():
            setattr(self, name, value)

    def __getattr__(self, name: str) -> Any:
        return unmodelled(f"the setting `{name}`")


def _decorator_name(name: Any) -> Any:
    if surely(callable(name)):
        raise TypeError("The decorator was used incorrectly. Did you forget to call it?")
    return name


def _named(arguments: tuple[Any, ...], options: dict[str, Any]) -> dict[str, Any]:
    """`title` took the second place in 1.10."""
    order = (
        ("title", "description", "annotations")
        if VERSION >= (1, 10)
        else ("description", "annotations")
    )
    return {**dict(zip(order, arguments, strict=False)), **options}


class _DecoratorServer:
    @property
    def _lowlevel(self) -> Any:
        return self._lowlevel_server if V2 else self._mcp_server

    def _prepare(self, settings: dict[str, Any]) -> None:
        self.settings = Settings(settings)
        self._tool_manager = ToolManager(tools=settings.get("tools"))
        self._resource_manager = ResourceManager()
        self._prompt_manager = PromptManager()
        self._custom_starlette_routes: list[Any] = []
        self._session_manager = None
        lifespan: Any = settings.get("lifespan")
        self._lowlevel.lifespan = lambda _: lifespan(self) if is_given(lifespan) else Scope({})

    def __class_getitem__(cls, item: Any) -> Any:
        return cls

    def __getattr__(self, name: str) -> Any:
        if (
            name in ("name", "instructions", "website_url", "icons")
            or V2
            and name in ("title", "description", "version")
        ):
            return getattr(self._lowlevel, name)
        if name in UNMODELLED:
            return unmodelled(f"`{name}` of a server")
        raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")

    def add_tool(self, fn: Any, name: str | None = None, *args: Any, **options: Any) -> None:
        _keywords.check(options, _keywords.TOOL)
        self._tool_manager.add_tool(fn, name=name, **_named(args, options))

    def remove_tool(self, name: str) -> None:
        self._tool_manager.remove_tool(name)

    def tool(self, name: Any = None, *args: Any, **options: Any) -> Callable[[Any], Any]:
        _keywords.check(options, _keywords.TOOL)
        options = {"name": _decorator_name(name), **_named(args, options)}

        def register(fn: Any) -> Any:
            self.add_tool(fn, **options)
            return fn

        return register

    def add_prompt(self, prompt: Prompt) -> None:
        self._prompt_manager.add_prompt(prompt)

    def prompt(self, name: Any = None, *args: Any, **options: Any) -> Callable[[Any], Any]:
        _keywords.check(options, _keywords.PROMPT)
        options = {"name": _decorator_name(name), **_named(args, options)}

        def register(fn: Any) -> Any:
            self.add_prompt(Prompt.from_function(fn, **options))
            return fn

        return register

    def add_resource(self, resource: Any) -> None:
        self._resource_manager.add_resource(resource)

    def resource(self, uri: str, *, security: Any = None, **options: Any) -> Callable[[Any], Any]:
        _decorator_name(uri)
        _keywords.check(options, _keywords.RESOURCE)

        def register(fn: Any) -> Any:
            takes_arguments = (
                not V2 and not is_unknown(fn) and bool(inspect.signature(fn).parameters)
            )
            if takes_arguments or surely("{" in uri):
                self._resource_manager.add_template(fn=fn, uri_template=uri, **options)
            else:
                self.add_resource(FunctionResource.from_function(fn=fn, uri=uri, **options))
            return fn

        return register

    def completion(self, *args: Any, **options: Any) -> Callable[[Any], Any]:
        return lambda function: function

    custom_route = completion

    async def list_tools(self) -> list[Any]:
        return [tool._listed() for tool in self._tool_manager.list_tools()]

    async def call_tool(self, name: str, arguments: Any, context: Any = None) -> Any:
        request = RequestContext(self._lowlevel._listing, "tools/call")
        context = context or Context(request_context=request, fastmcp=self)
        return await self._tool_manager.call_tool(name, arguments, context=context)

    async def list_prompts(self) -> list[Any]:
        return [prompt._listed() for prompt in self._prompt_manager.list_prompts()]

    async def list_resources(self) -> list[Any]:
        return [resource._listed() for resource in self._resource_manager.list_resources()]

    async def list_resource_templates(self) -> list[Any]:
        return [template._listed() for template in self._resource_manager.list_templates()]

    def run(self, transport: str = "stdio", *args: Any, **options: Any) -> None:
        if is_unknown(transport):
            self._lowlevel._listing.serve(None)
        elif transport == "stdio":
            _host.run(self.run_stdio_async())
        elif transport == "sse":
            _host.run(self.run_sse_async())
        elif transport == "streamable-http":
            _host.run(self.run_streamable_http_async())
        else:
            raise ValueError(f"Unknown transport: {transport}")

    async def run_stdio_async(self) -> None:
        self._lowlevel._listing.serve("stdio")

    async def run_sse_async(self, *args: Any, **options: Any) -> None:
        self._lowlevel._listing.serve("sse")

    async def run_streamable_http_async(self, **options: Any) -> None:
        self._lowlevel._listing.serve("streamable-http")

    def sse_app(self, *args: Any, **options: Any) -> HttpApp:
        return HttpApp(self._lowlevel, "sse")

    def streamable_http_app(self, **options: Any) -> HttpApp:
        return HttpApp(self._lowlevel, "streamable-http")

    @property
    def session_manager(self) -> StreamableHTTPSessionManager:
        return StreamableHTTPSessionManager(self._lowlevel)


def _check_settings(settings: dict[str, Any]) -> None:
    """Before 1.12.3, any keyword was taken for a setting."""
    for name in settings if VERSION >= (1, 12, 3) else ():
        if not is_unknown(name) and name not in _keywords.FAST_MCP:
            _host.note_absent("mcp", name, "<1.12.3")
            _keywords.check(settings, _keywords.FAST_MCP)


class FastMCP(_DecoratorServer):
    def __init__(
        self, name: str | None = None, instructions: str | None = None, *args: Any, **settings: Any
    ) -> None:
        _check_settings(settings)
        website_url, icons = settings.get("website_url"), settings.get("icons")
        self._mcp_server = Server(
            name or "FastMCP", instructions=instructions, website_url=website_url, icons=icons
        )
        self._prepare(settings)
        self._setup_handlers()

    def _setup_handlers(self) -> None:
        self._mcp_server.list_tools()(self.list_tools)
        self._mcp_server.list_prompts()(self.list_prompts)
        self._mcp_server.list_resources()(self.list_resources)
        self._mcp_server.list_resource_templates()(self.list_resource_templates)
        self._mcp_server.call_tool()(self.call_tool)
        for respond in (self._mcp_server.get_prompt, self._mcp_server.read_resource):
            respond()(None)

    def get_context(self) -> Context:
        listing = self._mcp_server._listing
        return Context(
            request_context=RequestContext(listing, "") if listing.started else None, fastmcp=self
        )


class MCPServer(_DecoratorServer):
    def __init__(self, name: str | None = None, *args: Any, **settings: Any) -> None:
        _keywords.check(settings, _keywords.MCP_SERVER)
        identity = ("title", "description", "instructions", "website_url", "icons", "version")
        given = {**dict(zip(identity, args, strict=False)), **settings}
        self._lowlevel_server = Server(
            name or "mcp-server",
            on_list_tools=self._handle_list_tools,
            on_list_prompts=self._handle_list_prompts,
            on_list_resources=self._handle_list_resources,
            on_list_resource_templates=self._handle_list_resource_templates,
            on_call_tool=self._handle_call_tool,
            **{key: value for key, value in given.items() if key in identity},
        )
        self._prepare(settings)
        self.middleware = self._lowlevel.middleware
        self.middleware.extend(settings.get("middleware") or [])
        for resource in settings.get("resources") or []:
            self.add_resource(resource)
        for extension in settings.get("extensions") or []:
            for binding in extension.tools():
                self.add_tool(binding.fn, meta=binding.meta, **binding.kwargs)
            for binding in extension.resources():
                self.add_resource(binding.resource)

    def remove_prompt(self, name: str) -> None:
        del self._prompt_manager._prompts[name]

    async def _handle_list_tools(self, ctx: Any, params: Any) -> Any:
        return types.ListToolsResult(
            tools=[_with_object_output(tool) for tool in await self.list_tools()]
        )

    async def _handle_call_tool(self, ctx: Any, params: Any) -> Any:
        return await self.call_tool(params.name, params.arguments)

    async def _handle_list_prompts(self, ctx: Any, params: Any) -> Any:
        return types.ListPromptsResult(prompts=await self.list_prompts())

    async def _handle_list_resources(self, ctx: Any, params: Any) -> Any:
        return types.ListResourcesResult(resources=await self.list_resources())

    async def _handle_list_resource_templates(self, ctx: Any, params: Any) -> Any:
        return types.ListResourceTemplatesResult(
            resourceTemplates=await self.list_resource_templates()
        )


def _with_object_output(tool: Any) -> Any:
    """Before the protocol's 2026 revision, an output schema must describe an object."""
    schema = tool.output_schema
    if VERSION < (2, 4) or is_unknown(schema) or schema is None or schema.get("type") == "object":
        return tool
    inner = {key: value for key, value in schema.items() if key != "$defs"}
    outer = {key: value for key, value in schema.items() if key == "$defs"}
    outer.update({"type": "object", "properties": {"result": inner}, "required": ["result"]})
    return tool.model_copy(update={"output_schema": outer})
