import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import _host
from _host import is_unknown
from pydantic._hints import EMPTY, FunctionHints
from pydantic._unknowns import is_a, is_given, is_same, unmodelled, without_none

from ... import _keywords, types
from ..._calling import CallParams, CallRequest
from ..._serving import HttpApp, Listing, Stream, doubted, on_wire, refuse_others
from ..._versions import V2, VERSION, note_absent
from ..models import InitializationOptions
from ..streamable_http_manager import StreamableHTTPSessionManager

# For each list: its method, request and result.
LISTS: dict[str, tuple[str, Any, Any]] = {
    "tools": ("tools/list", types.ListToolsRequest, types.ListToolsResult),
    "prompts": ("prompts/list", types.ListPromptsRequest, types.ListPromptsResult),
    "resources": ("resources/list", types.ListResourcesRequest, types.ListResourcesResult),
    "resourceTemplates": (
        "resources/templates/list",
        types.ListResourceTemplatesRequest,
        types.ListResourceTemplatesResult,
    ),
}
_CALL_TOOL = vars(types)["CallToolRequest"]
KEYWORD_METHODS = {
    "on_list_tools": "tools/list",
    "on_list_prompts": "prompts/list",
    "on_list_resources": "resources/list",
    "on_list_resource_templates": "resources/templates/list",
    "on_call_tool": "tools/call",
    "on_get_prompt": "prompts/get",
    "on_read_resource": "resources/read",
}


class NotificationOptions:
    def __init__(
        self,
        prompts_changed: bool = False,
        resources_changed: bool = False,
        tools_changed: bool = False,
    ) -> None:
        self.prompts_changed = prompts_changed
        self.resources_changed = resources_changed
        self.tools_changed = tools_changed


class RequestContext:
    """A request that came over stdio."""

    request = None
    meta = None
    protocol_version = "2025-11-25"

    def __init__(self, listing: Listing, method: str, cursor: str | None = None) -> None:
        self.params = {"cursor": cursor} if is_given(cursor) else None
        self.lifespan_context = listing.lifespan_context
        self.method = method

    def __class_getitem__(cls, item: Any) -> Any:
        return cls

    def __getattr__(self, name: str) -> Any:
        return _host.unknown("client_state", f"`{name}` of a request depends on the client")


class _Server:
    def __init__(self, name: str, version: str | None, details: dict[str, Any]) -> None:
        self.name = name
        self.version = version
        self.title = details.get("title")
        self.description = details.get("description")
        self.instructions = details.get("instructions")
        self.website_url = details.get("website_url")
        self.icons = details.get("icons")
        self.lifespan = details.get("lifespan")
        self._listing = Listing(self)

    def __class_getitem__(cls, item: Any) -> Any:
        return cls

    def get_capabilities(self, *args: Any, **options: Any) -> Any:
        return unmodelled("a server's capabilities")

    def create_initialization_options(self, *args: Any, **options: Any) -> InitializationOptions:
        return InitializationOptions(
            server_name=self.name,
            server_version=self.version
            or ("" if V2 else ".".join([str(part) for part in VERSION])),
            capabilities=unmodelled("a server's capabilities"),
            title=self.title,
            description=self.description,
            instructions=self.instructions,
            website_url=self.website_url,
            icons=self.icons,
        )

    async def run(
        self,
        read_stream: Any,
        write_stream: Any,
        initialization_options: Any,
        *args: Any,
        **options: Any,
    ) -> None:
        self._listing.serve(
            read_stream.transport if is_a(read_stream, Stream) else None, initialization_options
        )


def _request_arguments(function: Any, request: Any) -> dict[str, Any]:
    if VERSION < (1, 15) or is_unknown(function):
        return {}
    hints = FunctionHints(function)
    wanted = [
        name for name, annotation in hints.types.items() if is_same(annotation, type(request))
    ]
    return {name: request for name in wanted if is_same(hints.parameters[name].default, EMPTY)}


class _Server1(_Server):
    def __init__(
        self, name: str, version: str | None = None, instructions: str | None = None, **details: Any
    ) -> None:
        refuse_others(details, _keywords.LOW_LEVEL)
        super().__init__(name, version, {"instructions": instructions, **details})
        self.request_handlers: dict[Any, Any] = {}
        self.notification_handlers: dict[Any, Any] = {}
        self._tool_cache: dict[str, Any] = {}

    @property
    def request_context(self) -> RequestContext:
        if not self._listing.started:
            raise LookupError("request_ctx")
        return RequestContext(self._listing, "")

    @property
    def experimental(self) -> Any:
        return unmodelled("the experimental API")

    def _lister(self, kind: str) -> Callable[[Any], Any]:
        _, request_type, result_type = LISTS[kind]

        def register(function: Any) -> Any:
            async def handler(request: Any) -> Any:
                result = await function(**_request_arguments(function, request or request_type()))
                return types.ServerResult(
                    result if is_a(result, result_type) else result_type(**{kind: result})
                )

            self.request_handlers[request_type] = handler
            return function

        return register

    def list_tools(self) -> Callable[[Any], Any]:
        return self._lister("tools")

    def list_prompts(self) -> Callable[[Any], Any]:
        return self._lister("prompts")

    def list_resources(self) -> Callable[[Any], Any]:
        return self._lister("resources")

    def list_resource_templates(self) -> Callable[[Any], Any]:
        return self._lister("resourceTemplates")

    def _responder(self, request_name: str) -> Callable[[Any], Any]:
        def register(function: Any) -> Any:
            self.request_handlers[getattr(types, request_name)] = unmodelled(
                f"answering a {request_name}"
            )
            return function

        return register

    def call_tool(self, *, validate_input: bool = True) -> Callable[[Any], Any]:
        def register(function: Any) -> Any:
            async def handler(request: Any) -> Any:
                return await function(request.params.name, request.params.arguments)

            self.request_handlers[_CALL_TOOL] = handler
            return function

        return register

    def _call(self, name: str, arguments: Any) -> Any:
        return self.request_handlers[_CALL_TOOL](CallRequest(name, arguments))

    def _answer_calls(self, function: Any) -> None:
        self.call_tool()(function)

    def get_prompt(self) -> Callable[[Any], Any]:
        return self._responder("GetPromptRequest")

    def read_resource(self) -> Callable[[Any], Any]:
        return self._responder("ReadResourceRequest")

    def set_logging_level(self) -> Callable[[Any], Any]:
        return self._responder("SetLevelRequest")

    def subscribe_resource(self) -> Callable[[Any], Any]:
        return self._responder("SubscribeRequest")

    def unsubscribe_resource(self) -> Callable[[Any], Any]:
        return self._responder("UnsubscribeRequest")

    def completion(self) -> Callable[[Any], Any]:
        return self._responder("CompleteRequest")

    def progress_notification(self) -> Callable[[Any], Any]:
        return lambda function: function

    def __getattr__(self, name: str) -> Any:
        if name in (
            "_handle_message",
            "_handle_notification",
            "_handle_request",
            "_get_cached_tool_definition",
        ):
            return unmodelled(f"Server.{name}")
        raise AttributeError(f"'Server' object has no attribute '{name}'")

    def _page(self, kind: str, cursor: str | None) -> Any:
        method, request_type, _ = LISTS[kind]
        handler: Any = self.request_handlers.get(request_type)
        if not is_given(handler):
            return None
        request = request_type(method=method, params={"cursor": cursor})
        page = on_wire(_host.run(handler(request)))
        replaced = [
            name for name in ("_handle_message", "_handle_request") if _is_replaced(self, name)
        ]
        if replaced and not is_unknown(page):
            page[kind] = doubted(page[kind], unmodelled(f"a replacement for Server.{replaced[0]}"))
        return page


def _is_replaced(server: Any, name: str) -> bool:
    return name in vars(server) or hasattr(type(server), name)


class HandlerEntry:
    def __init__(self, params_type: Any, handler: Any) -> None:
        self.params_type = params_type
        self.handler = handler


class _Server2(_Server):
    def __init__(self, name: str, *, version: str = "", **details: Any) -> None:
        super().__init__(name, version, details)
        self.middleware: list[Any] = []
        self.extensions: dict[str, Any] = {}
        self._request_handlers: dict[str, HandlerEntry] = {}
        for keyword, method in KEYWORD_METHODS.items():
            if is_given(details.get(keyword)):
                self.add_request_handler(method, types.PaginatedRequestParams, details[keyword])

    def add_request_handler(self, method: str, params_type: Any, handler: Any) -> None:
        if not is_unknown(method):
            self._request_handlers[method] = HandlerEntry(params_type, handler)

    def get_request_handler(self, method: str) -> HandlerEntry | None:
        return self._request_handlers.get(method)

    def _call(self, name: str, arguments: Any) -> Any:
        handler = self._request_handlers["tools/call"].handler

        def chain(context: Any) -> Any:
            return handler(context, CallParams(name, arguments))

        for middleware in reversed(self.middleware):
            chain = functools.partial(_call_through, middleware, chain)
        return chain(RequestContext(self._listing, "tools/call"))

    def _answer_calls(self, function: Any) -> None:
        def handler(context: Any, params: Any) -> Any:
            return function(params.name, params.arguments)

        self.add_request_handler("tools/call", None, handler)

    def add_notification_handler(self, *args: Any, **options: Any) -> None:
        pass

    add_method = add_notification_handler

    def streamable_http_app(self, **options: Any) -> HttpApp:
        return HttpApp(self, "streamable-http")

    @property
    def session_manager(self) -> StreamableHTTPSessionManager:
        return StreamableHTTPSessionManager(self)

    def __getattr__(self, name: str) -> Any:
        if name in (
            "server_info",
            "cache_hints",
            "get_tool_input_schema",
            "_notification_handlers",
        ):
            return unmodelled(f"Server.{name}")
        if name in vars(_Server1) or name in ("request_handlers", "notification_handlers"):
            note_absent(name)
        raise AttributeError(f"'Server' object has no attribute '{name}'")

    def _page(self, kind: str, cursor: str | None) -> Any:
        method, _, result_type = LISTS[kind]
        entry = self._request_handlers.get(method)
        if entry is None:
            return None

        async def answer(context: Any) -> Any:
            result = await entry.handler(context, types.PaginatedRequestParams(cursor=cursor))
            # The answer is checked against the protocol, which drops fields that it does not
            # define.
            page = on_wire(result_type.model_validate(result))
            if kind == "tools" and not is_unknown(page):
                for tool in page[kind]:
                    _drop_null_keywords(tool)
            return page

        chain: Any = answer
        for middleware in reversed(self.middleware):
            chain = _through(middleware, chain, kind)
        page = _host.run(chain(RequestContext(self._listing, method, cursor)))
        return on_wire(page) if self.middleware else page


def _drop_null_keywords(tool: Any) -> None:
    for name in ("inputSchema", "outputSchema"):
        if is_a(tool, dict) and is_a(tool.get(name), dict):
            tool[name] = without_none(tool[name])


def _call_through(middleware: Any, proceed: Any, context: Any) -> Any:
    return middleware(context, proceed)


def _through(middleware: Any, proceed: Any, kind: str) -> Any:
    async def step(context: Any) -> Any:
        if not is_unknown(middleware):
            return await middleware(context, proceed)
        page = await proceed(context)
        return {**page, kind: doubted(page[kind], middleware)}

    return step


if TYPE_CHECKING:
    Server: Any
else:
    Server = type("Server", (_Server2 if V2 else _Server1,), {})
