"""What the servers of all releases share: decorators, middleware, lifespans and transports."""

from collections.abc import Callable
from typing import Any

import _host
from _host import is_unknown
from mcp._calling import CallParams
from mcp._serving import HttpApp, Scope, doubted, refuse_others
from mcp.server.lowlevel.server import LISTS, RequestContext, Server
from pydantic._unknowns import is_given, unmodelled

from .. import _keywords
from .._context import Context
from .._settings import settings
from .._versions import V3, VERSION, refuse_removed, was_removed
from ..prompts import Prompt
from ..resources import resource_from_function
from ..tools import Tool
from ..utilities.components import as_decorator, declare, with_app
from .middleware import MiddlewareContext, bind

HTTP_TRANSPORTS = {"http": "streamable-http", "streamable-http": "streamable-http", "sse": "sse"}
# Real members that play no part in listing.
UNMODELLED = (
    "call_tool docket read_resource render_prompt notify_tools_changed "
    "notify_prompts_changed notify_resource_updated "
    "notify_resources_changed sampling_handler strict_input_validation experimental_capabilities "
    "add_completion_handler _call_tool _call_tool_mcp _mcp_call_tool "
    "_call_tool_middleware _on_call_tool "
    "_get_prompt_mcp _read_resource_mcp _docket _started _state_store _mask_error_details "
    "_get_additional_http_routes _deprecated_settings"
).split()
# With the release that dropped each.
REMOVED_MEMBERS: dict[str, tuple[int, ...]] = {
    **dict.fromkeys(
        "sse_app streamable_http_app run_sse_async run_streamable_http_async "
        "add_resource_fn".split(),
        (2, 14),
    ),
    **dict.fromkeys(
        "_tool_manager _prompt_manager _resource_manager _mounted_servers settings".split(), (3,)
    ),
    **dict.fromkeys("get_tools get_prompts get_resources get_resource_templates".split(), (3,)),
    **dict.fromkeys("import_server add_tool_transformation".split(), (4,)),
}
REMOVED_OPTIONS: dict[str, tuple[int, ...]] = {
    "dependencies": (2, 14),
    **dict.fromkeys(
        "host port sse_path message_path streamable_http_path json_response stateless_http".split(),
        (3,),
    ),
    **dict.fromkeys(
        "debug log_level tool_serializer include_tags exclude_tags tool_transformations".split(),
        (3,),
    ),
    **dict.fromkeys(
        "on_duplicate_tools on_duplicate_resources on_duplicate_prompts "
        "include_fastmcp_meta".split(),
        (3,),
    ),
    **dict.fromkeys("sampling_handler sampling_handler_behavior".split(), (4,)),
}


def prefixed_uri(uri: Any, prefix: str) -> Any:
    scheme, separator, path = str(uri).partition("://")
    return f"{scheme}://{prefix}/{path}" if separator else uri


class CommonServer:
    get_tool: Any
    add_tool: Any
    add_prompt: Any
    add_resource: Any

    def _prepare(self, name: Any, instructions: Any, options: dict[str, Any]) -> None:
        refuse_removed(options, REMOVED_OPTIONS)
        # Early releases took any keyword for a setting.
        if VERSION >= (2, 12) and type(self).__name__ == "FastMCP":
            accepted = (*_keywords.SERVER, *REMOVED_OPTIONS)
            refuse_others(options, accepted)
        if "description" in options and (2, 12) <= VERSION < (4,):
            _host.note_absent("fastmcp", "description", ">=4")
            refuse_others({"description": None}, ())
        if not is_given(name):
            name = (
                "FastMCP"
                if VERSION < (2, 12)
                else _host.unknown("random", "an unnamed server takes a random name")
            )
        version = options.get("version")
        if not is_given(version) and VERSION >= (2, 13):
            version = ".".join([str(part) for part in VERSION])
        details = {
            key: options[key] for key in ("description", "website_url", "icons") if key in options
        }
        self._mcp_server = Server(
            name,
            version=str(version) if is_given(version) else None,
            instructions=instructions if VERSION >= (2,) else None,
            lifespan=lambda _: Scope(self._start()),
            **details,
        )
        self._mcp_server._answer_calls(self._call)
        self._listed_tools: dict[Any, Any] = {}
        self._lifespan: Any = options.get("lifespan")
        self._lifespan_result: Any = {}
        self._has_started = False
        self._additional_http_routes: list[Any] = []
        self._support_tasks_by_default = options.get("tasks")
        self.auth = options.get("auth")
        self.middleware = list(options.get("middleware") or [])

    def __class_getitem__(cls, item: Any) -> Any:
        return cls

    def __getattr__(self, name: str) -> Any:
        if name in UNMODELLED:
            return unmodelled(f"`{name}` of a server")
        if name in REMOVED_MEMBERS:
            was_removed(name, REMOVED_MEMBERS[name])
        raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")

    @property
    def name(self) -> Any:
        return self._mcp_server.name

    @property
    def version(self) -> Any:
        return self._mcp_server.version

    @property
    def instructions(self) -> Any:
        return self._mcp_server.instructions

    @instructions.setter
    def instructions(self, text: Any) -> None:
        self._mcp_server.instructions = text

    def _start(self) -> Any:
        if not self._has_started:
            self._has_started = True
            if is_given(self._lifespan):
                self._scope = self._lifespan(self)
                self._lifespan_result = _host.run(self._scope.__aenter__())
            self._start_children()
        return self._lifespan_result

    def _start_children(self) -> None:
        raise NotImplementedError

    def _lifespan_manager(self) -> Scope:
        return Scope(self._start())

    def _request_context(self) -> RequestContext:
        return RequestContext(self._mcp_server._listing, "")

    def _register(self, kind: str, function: Any, options: dict[str, Any], component: Any) -> Any:
        """Adds a decorated function's component, and answers as the decorator does."""
        getattr(self, f"add_{kind}")(component)
        if VERSION < (2, 7):
            return function
        return (
            declare(function, kind, options)
            if V3 and settings.decorator_mode == "function"
            else component
        )

    def tool(self, name_or_fn: Any = None, description: Any = None, **options: Any) -> Any:
        refuse_removed(options, {"enabled": (3,), "exclude_args": (4,)})
        refuse_others(options, _keywords.TOOL)

        def apply(function: Any, options: dict[str, Any]) -> Any:
            options.setdefault("task", self._support_tasks_by_default)
            return self._register(
                "tool", function, options, Tool.from_function(function, **options)
            )

        return as_decorator(name_or_fn, with_app({"description": description, **options}), apply)

    def prompt(self, name_or_fn: Any = None, description: Any = None, **options: Any) -> Any:
        refuse_others(options, _keywords.PROMPT)

        def apply(function: Any, options: dict[str, Any]) -> Any:
            return self._register(
                "prompt", function, options, Prompt.from_function(function, **options)
            )

        return as_decorator(name_or_fn, {"description": description, **options}, apply)

    def resource(self, uri: str, **options: Any) -> Callable[[Any], Any]:
        refuse_others(options, _keywords.RESOURCE)
        options = with_app({"uri": uri, **options})
        return lambda fn: self._register(
            "resource", fn, options, resource_from_function(fn, **options)
        )

    def custom_route(self, *args: Any, **options: Any) -> Callable[[Any], Any]:
        return lambda function: function

    def completion(self, function: Any = None) -> Any:
        return self.completion if function is None else function

    def add_middleware(self, middleware: Any) -> None:
        self.middleware.append(middleware)

    async def _through_middleware(self, kind: str, call_next: Any) -> Any:
        method, request_type, _ = LISTS[kind]
        for middleware in reversed(self.middleware):
            call_next = bind(
                _doubting(middleware) if is_unknown(middleware) else middleware, call_next
            )
        async with Context(self) as context:
            request = MiddlewareContext(
                message=request_type(method=method), method=method, fastmcp_context=context
            )
            return list(await call_next(request))

    async def _call(self, name: str, arguments: Any) -> Any:
        async def run(request: Any) -> Any:
            tool = self._listed_tools.get(name) or await self.get_tool(name)
            return await tool.run(request.message.arguments)

        call_next: Any = run
        for middleware in reversed(self.middleware):
            call_next = bind(middleware, call_next)
        async with Context(self) as context:
            message = CallParams(name, arguments)
            return await call_next(
                MiddlewareContext(message=message, method="tools/call", fastmcp_context=context)
            )

    def run(self, transport: Any = None, *args: Any, **options: Any) -> None:
        _host.run(self.run_async(transport, *args, **options))

    async def run_async(self, transport: Any = None, *args: Any, **options: Any) -> None:
        if is_unknown(transport):
            self._mcp_server._listing.serve(None)
        elif (transport or settings.transport) == "stdio":
            await self.run_stdio_async(**options)
        elif (transport or settings.transport) in HTTP_TRANSPORTS:
            await self.run_http_async(transport=transport or settings.transport, **options)
        else:
            raise ValueError(f"Unknown transport: {transport}")

    async def run_stdio_async(self, *args: Any, **options: Any) -> None:
        self._mcp_server._listing.serve("stdio")

    async def run_http_async(self, *args: Any, transport: str = "http", **options: Any) -> None:
        self._mcp_server._listing.serve(HTTP_TRANSPORTS[transport])

    def http_app(self, *args: Any, transport: str = "http", **options: Any) -> HttpApp:
        return HttpApp(
            self._mcp_server,
            "streamable-http" if is_unknown(transport) else HTTP_TRANSPORTS[transport],
        )

    @classmethod
    def from_openapi(cls, openapi_spec: Any, client: Any = None, *args: Any, **options: Any) -> Any:
        from ._openapi import populate

        server: Any = cls
        return populate(server, openapi_spec, {**options, "client": client})

    @classmethod
    def from_fastapi(cls, app: Any, name: Any = None, **options: Any) -> Any:
        options.pop("httpx_client_kwargs", None)
        return cls.from_openapi(app.openapi(), name=name or app.title, **options)


def _doubting(middleware: Any) -> Any:
    async def step(context: Any, call_next: Any) -> Any:
        return doubted(await call_next(context), middleware)

    return step
