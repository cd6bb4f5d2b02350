import sys
from collections.abc import Callable
from typing import Any

from _host import is_unknown
from mcp._versions import alias_modules
from pydantic._unknowns import is_a, surely

from .._versions import V4
from ..utilities.json_schema import dereference_refs

HOOKS = {
    "tools/call": "on_call_tool",
    "tools/list": "on_list_tools",
    "prompts/list": "on_list_prompts",
    "resources/list": "on_list_resources",
    "resources/templates/list": "on_list_resource_templates",
}


class CallNext:
    def __class_getitem__(cls, item: Any) -> Any:
        return cls


class MiddlewareContext(CallNext):
    source = "client"
    type = "request"

    def __init__(
        self, *, message: Any, method: Any = None, fastmcp_context: Any = None, **details: Any
    ) -> None:
        self.message = message
        self.method = method
        self.fastmcp_context = fastmcp_context

    @property
    def timestamp(self) -> Any:
        return self.fastmcp_context.timestamp

    def copy(self, **changes: Any) -> "MiddlewareContext":
        return MiddlewareContext(**{**vars(self), **changes})


def bind(step: Any, call_next: Any) -> Callable[[Any], Any]:
    return lambda context: step(context, call_next=call_next)


class Middleware:
    async def __call__(self, context: Any, call_next: Any) -> Any:
        for hook in (getattr(self, HOOKS[context.method]), self.on_request, self.on_message):
            call_next = bind(hook, call_next)
        return await call_next(context)

    async def on_message(self, context: Any, call_next: Any) -> Any:
        return await call_next(context)

    on_request = on_notification = on_initialize = on_call_tool = on_read_resource = (
        on_get_prompt
    ) = on_message
    on_list_tools = on_list_prompts = on_list_resources = on_list_resource_templates = on_message


class _Transparent(Middleware):
    """Stock middleware that leaves a list as it is. Authorization does not apply over stdio."""

    def __init__(self, *args: Any, **options: Any) -> None:
        pass


AuthMiddleware = PingMiddleware = ErrorHandlingMiddleware = RetryMiddleware = _Transparent
LoggingMiddleware = StructuredLoggingMiddleware = TimingMiddleware = DetailedTimingMiddleware = (
    _Transparent
)
RateLimitingMiddleware = SlidingWindowRateLimitingMiddleware = ResponseCachingMiddleware = (
    _Transparent
)


class ResponseLimitingMiddleware(Middleware):
    def __init__(self, *, tools: list[str] | None = None, **options: Any) -> None:
        self.tools = tools

    async def on_list_tools(self, context: Any, call_next: Any) -> Any:
        return [self._limited(tool) for tool in await call_next(context)]

    def _limited(self, tool: Any) -> Any:
        is_limited = V4 and (self.tools is None or tool.name in self.tools)
        return tool.model_copy(update={"output_schema": None if is_limited else tool.output_schema})


class ToolInjectionMiddleware(Middleware):
    def __init__(self, tools: list[Any]) -> None:
        self.tools = tools

    async def on_list_tools(self, context: Any, call_next: Any) -> Any:
        return [*self.tools, *await call_next(context)]


class DereferenceRefsMiddleware(Middleware):
    async def on_list_tools(self, context: Any, call_next: Any) -> Any:
        return [_inlined(tool) for tool in await call_next(context)]


class _InlinedLater:
    """Stands in for the function of a tool whose schemas nothing has asked for yet."""

    def __init__(self, tool: Any) -> None:
        self.tool = tool

    @property
    def description(self) -> Any:
        return self.tool.description

    def input_schema(self) -> Any:
        return (
            dereference_refs(self.tool.parameters)
            if _may_refer(self.tool.parameters)
            else self.tool.parameters
        )

    def output_schema(self) -> Any:
        schema = self.tool.output_schema
        return dereference_refs(schema) if _may_refer(schema) else schema


def _inlined(tool: Any) -> Any:
    if is_unknown(tool):
        return tool
    if (
        "_parsed" in vars(tool)
        and "parameters" not in vars(tool)
        and "output_schema" not in vars(tool)
    ):
        return tool.model_copy(update={"_parsed": _InlinedLater(tool)})
    schemas = {name: getattr(tool, name) for name in ("parameters", "output_schema")}
    changed = {
        name: dereference_refs(schema) for name, schema in schemas.items() if _may_refer(schema)
    }
    return tool.model_copy(update=changed) if changed else tool


def _may_refer(schema: Any) -> bool:
    return is_a(schema, dict) and surely("$defs" in schema or "definitions" in schema)


_PATHS = (
    "authorization caching dereference error_handling logging middleware ping "
    "rate_limiting response_limiting timing "
    "tool_injection"
)
alias_modules(__name__, {path: sys.modules[__name__] for path in _PATHS.split()})
