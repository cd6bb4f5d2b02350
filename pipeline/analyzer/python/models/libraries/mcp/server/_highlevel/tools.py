from functools import cached_property
from typing import TYPE_CHECKING, Any

from _host import is_unknown
from pydantic import BaseModel
from pydantic._hints import FunctionHints
from pydantic._unknowns import is_given

from ... import types
from ..._calling import call_function
from ..._serving import key_for
from .func_metadata import FuncMetadata, injected_parameters
from .utilities import Context, ToolError


class Tool(BaseModel):
    fn: Any
    name: str
    title: str | None = None
    description: str
    parameters: dict[str, Any]
    fn_metadata: Any = None
    is_async: Any = False
    context_kwarg: str | None = None
    annotations: types.ToolAnnotations | None = None
    icons: list[types.Icon] | None = None
    meta: dict[str, Any] | None = None

    if not TYPE_CHECKING:
        # A run that ends before it serves never needs the schema.
        parameters = cached_property(lambda self: self.fn_metadata.input_schema())

    @property
    def output_schema(self) -> Any:
        if "_output_schema" in vars(self):
            return self._output_schema
        return self.fn_metadata.output_schema if is_given(self.fn_metadata) else None

    @output_schema.setter
    def output_schema(self, schema: Any) -> None:
        self._output_schema = schema

    @classmethod
    def from_function(
        cls,
        fn: Any,
        name: str | None = None,
        title: str | None = None,
        description: str | None = None,
        **options: Any,
    ) -> "Tool":
        structured_output = options.pop("structured_output", None)
        metadata = fn
        if not is_unknown(fn):
            hints = FunctionHints(fn)
            injected = injected_parameters(hints)
            options["context_kwarg"] = injected[0] = options.get("context_kwarg") or injected[0]
            metadata = FuncMetadata(getattr(fn, "__name__", ""), hints, injected, structured_output)
        name = name or fn.__name__
        if not is_unknown(name) and name == "<lambda>":
            raise ValueError("You must provide a name for lambda functions")
        description = description or fn.__doc__ or ""
        options.update(
            name=name, title=title, description=description, parameters=fn if is_unknown(fn) else {}
        )
        tool = cls(fn=fn, fn_metadata=metadata, **options)
        if not is_unknown(fn):
            del tool.parameters
        return tool

    async def run(self, arguments: Any, context: Any = None, **options: Any) -> Any:
        return call_function(self.fn, arguments, context or Context())

    def _listed(self) -> Any:
        return types.Tool(
            name=self.name,
            title=self.title,
            description=self.description,
            inputSchema=self.parameters,
            outputSchema=self.output_schema,
            annotations=self.annotations,
            icons=self.icons,
            _meta=self.meta,
        )


class ToolManager:
    def __init__(
        self, warn_on_duplicate_tools: bool = True, *, tools: list[Tool] | None = None
    ) -> None:
        self.warn_on_duplicate_tools = warn_on_duplicate_tools
        self._tools = {key_for(tool.name): tool for tool in tools or []}

    def get_tool(self, name: str) -> Tool | None:
        return self._tools.get(name)

    def list_tools(self) -> list[Tool]:
        return list(self._tools.values())

    def add_tool(self, fn: Any, *args: Any, **options: Any) -> Tool:
        tool = Tool.from_function(fn, *args, **options)
        return self._tools.setdefault(key_for(tool.name), tool)

    def remove_tool(self, name: str) -> None:
        if name not in self._tools:
            raise ToolError(f"Unknown tool: {name}")
        del self._tools[name]

    async def call_tool(
        self, name: str, arguments: Any, context: Any = None, **options: Any
    ) -> Any:
        return await self._tools[name].run(arguments, context=context)
