from typing import Any

from _host import is_unknown
from pydantic import BaseModel
from pydantic._hints import FunctionHints
from pydantic._unknowns import unmodelled

from ... import types
from ..._serving import key_for
from ..._versions import VERSION
from .func_metadata import FuncMetadata, context_parameter


class Message:
    def __init__(self, *args: Any, **options: Any) -> None:
        pass

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        return unmodelled("the schema of a prompt message")


class UserMessage(Message):
    pass


class AssistantMessage(Message):
    pass


class PromptArgument(BaseModel):
    name: str
    description: str | None = None
    required: bool = False


def arguments_from(schema: Any, describe: Any) -> Any:
    """A prompt's arguments, from the schema of its function."""
    if is_unknown(schema):
        return schema
    required = schema.get("required", [])
    return [
        {"name": name, "description": describe(name, argument), "required": name in required}
        for name, argument in schema["properties"].items()
    ]


class Prompt(BaseModel):
    name: str
    title: str | None = None
    description: str | None = None
    arguments: list[PromptArgument] | None = None
    fn: Any = None
    icons: list[types.Icon] | None = None
    meta: dict[str, Any] | None = None

    @classmethod
    def from_function(
        cls,
        fn: Any,
        name: str | None = None,
        title: str | None = None,
        description: str | None = None,
        **options: Any,
    ) -> "Prompt":
        schema = fn
        if not is_unknown(fn):
            hints = FunctionHints(fn)
            skipped = (
                [options.get("context_kwarg") or context_parameter(hints)]
                if VERSION >= (1, 14)
                else []
            )
            schema = FuncMetadata(getattr(fn, "__name__", ""), hints, skipped, False).input_schema()
        arguments = arguments_from(schema, lambda name, argument: argument.get("description"))
        description = description or fn.__doc__ or ""
        return cls(
            fn=fn,
            name=name or fn.__name__,
            title=title,
            description=description,
            arguments=arguments,
            **options,
        )

    def _listed(self) -> Any:
        arguments: Any = self.arguments
        return types.Prompt(
            name=self.name,
            title=self.title,
            description=self.description,
            arguments=arguments
            if is_unknown(arguments)
            else [argument.model_dump() for argument in arguments or []],
            icons=self.icons,
            _meta=self.meta,
        )


class PromptManager:
    def __init__(self, warn_on_duplicate_prompts: bool = True) -> None:
        self._prompts: dict[str, Prompt] = {}

    def get_prompt(self, name: str) -> Prompt | None:
        return self._prompts.get(name)

    def list_prompts(self) -> list[Prompt]:
        return list(self._prompts.values())

    def add_prompt(self, prompt: Prompt) -> Prompt:
        return self._prompts.setdefault(key_for(prompt.name), prompt)
