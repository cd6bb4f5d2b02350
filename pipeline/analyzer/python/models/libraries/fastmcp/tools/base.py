from functools import cached_property
from typing import TYPE_CHECKING, Any

from _host import is_unknown
from mcp import types
from mcp._calling import call_function
from pydantic._unknowns import is_a, is_given, is_same, unmodelled

from .._context import Context
from .._functions import ParsedFunction, ToolResult
from .._versions import V4, VERSION
from ..dependencies import injected
from ..utilities.components import (
    FastMCPComponent,
    as_decorator,
    declare,
    declared_options,
    with_app,
)
from ..utilities.types import NotSet

__all__ = ["FunctionTool", "ParsedFunction", "Tool", "ToolResult", "tool"]


class Tool(FastMCPComponent):
    KEY_PREFIX = "tool"

    parameters: dict[str, Any]
    output_schema: dict[str, Any] | None = None
    annotations: types.ToolAnnotations | None = None
    execution: Any = None
    task: Any = None

    @classmethod
    def from_function(cls, fn: Any, name: Any = None, **options: Any) -> "Tool":
        return FunctionTool.from_function(fn, name, **options)

    @classmethod
    def from_tool(cls, tool: Any, **options: Any) -> Any:
        from .tool_transform import TransformedTool

        return TransformedTool.from_tool(tool, **options)

    async def run(self, arguments: dict[str, Any]) -> Any:
        return unmodelled("calling this kind of tool")()

    def to_mcp_tool(self, **overrides: Any) -> Any:
        title = self.title
        if VERSION >= (2, 10) and is_given(self.annotations):
            annotations: Any = self.annotations
            title = (
                title
                or (annotations.get("title") if is_a(annotations, dict) else annotations.title)
                or None
            )
        if V4:
            title = (
                title
                or overrides.get("name", self.name).replace("_", " ").replace("-", " ").title()
            )
        fields: dict[str, Any] = {
            "title": title,
            "inputSchema": self.parameters,
            "outputSchema": self.output_schema,
        }
        fields.update(
            {"annotations": self.annotations, "execution": self.execution or self._task_support()}
        )
        return self._listed(types.Tool, fields, overrides)

    def _task_support(self) -> Any:
        if is_unknown(self.task):
            return self.task
        return {"taskSupport": "optional"} if self.task else None


class FunctionTool(Tool):
    if not TYPE_CHECKING:
        # These are most of the cost of a tool, and one that is filtered out never needs them.
        description = cached_property(lambda self: self._parsed.description)
        parameters = cached_property(lambda self: self._parsed.input_schema())
        output_schema = cached_property(lambda self: self._parsed.output_schema())

    @classmethod
    def from_function(cls, fn: Any, name: Any = None, **options: Any) -> "Tool":
        if not is_given(name) and not options:
            options = with_app(declared_options(fn, "tool"))
            name = options.pop("name", None)
        parsed = ParsedFunction(fn, options.pop("exclude_args", None))
        parsed.refuse_variadic()
        options["name"] = name or parsed.name
        if not is_unknown(options["name"]) and options["name"] == "<lambda>":
            raise ValueError("You must provide a name for lambda functions")
        description = options.get("description")
        output_schema = options.pop("output_schema", NotSet)
        made = cls(fn=fn, parameters={}, _parsed=parsed, **options)
        del made.parameters, made.output_schema
        if (
            not is_given(description)
            or VERSION < (3, 2, 4)
            and not is_unknown(description)
            and not description
        ):
            del made.description
        if not is_same(output_schema, NotSet):
            made.output_schema = None if is_same(output_schema, False) else output_schema
        return made

    async def run(self, arguments: dict[str, Any]) -> Any:
        context = Context.active[-1] if Context.active else Context(None)
        return call_function(self.fn, arguments, context, lambda it: injected(it, context))


def tool(name_or_fn: Any = None, **options: Any) -> Any:
    return as_decorator(
        name_or_fn, options, lambda function, options: declare(function, "tool", options)
    )
