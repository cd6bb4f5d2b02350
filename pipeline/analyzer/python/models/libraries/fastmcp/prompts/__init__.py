import json
import sys
from typing import Any

from _host import is_unknown
from mcp import types
from mcp._versions import alias_modules
from mcp.server._highlevel.prompts import Message, arguments_from
from pydantic import BaseModel, PydanticUserError, TypeAdapter
from pydantic._hints import EMPTY
from pydantic._unknowns import is_given, is_same
from pydantic.fields import FieldInfo

from .._functions import ParsedFunction
from .._versions import V3, V4, VERSION
from ..utilities.components import FastMCPComponent, as_decorator, declare

__all__ = ["FunctionPrompt", "Message", "Prompt", "PromptArgument", "prompt"]


class PromptArgument(BaseModel):
    name: str
    title: str | None = None
    description: str | None = None
    required: bool = False


class Prompt(FastMCPComponent):
    KEY_PREFIX = "prompt"

    arguments: list[PromptArgument] | None = None

    @classmethod
    def from_function(cls, fn: Any, name: Any = None, **options: Any) -> "Prompt":
        parsed = ParsedFunction(fn)
        parsed.refuse_variadic()

        def describe(name: str, argument: Any) -> Any:
            return _with_schema_note(argument.get("description"), parsed, name)

        arguments = arguments_from(parsed.input_schema(), describe)
        if VERSION >= (4, 1, 8) and not is_unknown(arguments):
            for argument in arguments:
                if argument["name"] in parsed.parameters:
                    argument["title"] = FieldInfo.from_annotated_attribute(
                        *parsed.parameters[argument["name"]]
                    ).title
        if not is_given(options.get("description")):
            options["description"] = parsed.description if VERSION >= (2, 9) else fn.__doc__
        return FunctionPrompt(fn=fn, name=name or parsed.name, arguments=arguments, **options)

    def to_mcp_prompt(self, **overrides: Any) -> Any:
        arguments: Any = self.arguments
        shown = (
            arguments
            if is_unknown(arguments)
            else [argument.model_dump() for argument in arguments or []]
        )
        return self._listed(types.Prompt, {"arguments": shown}, overrides)


class FunctionPrompt(Prompt):
    pass


def _with_schema_note(description: Any, parsed: ParsedFunction, name: str) -> Any:
    """Prompt arguments travel as text, so the description of any other type spells out its \
schema."""
    if VERSION < (2, 9) or name not in parsed.parameters:
        return description
    annotation = parsed.hints.types[name]
    written = annotation if VERSION >= (4, 2, 6) else parsed.hints.parameters[name].annotation
    if is_same(written, EMPTY) or is_same(written, str):
        return description
    try:
        schema = json.dumps(TypeAdapter(annotation).json_schema(), separators=(",", ":"))
    except PydanticUserError:
        return description
    if V4:
        note = (
            f"Provide a value matching the following JSON schema: {schema}. "
            "Encode non-string values as JSON."
        )
    else:
        note = f"Provide as a JSON string matching the following schema: {schema}"
    return f"{description}\n\n{note}" if description else note


def _prompt(name_or_fn: Any = None, **options: Any) -> Any:
    return as_decorator(
        name_or_fn, options, lambda function, options: declare(function, "prompt", options)
    )


prompt: Any = _prompt if V3 else sys.modules[__name__]
_PATHS = ("base", "function_prompt", *(() if V4 else ("prompt",)))
alias_modules(__name__, {path: sys.modules[__name__] for path in _PATHS})
