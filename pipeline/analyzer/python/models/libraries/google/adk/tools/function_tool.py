import inspect
from typing import Annotated, Any, get_origin, get_type_hints

import _host
from pydantic import create_model
from pydantic._unknowns import unmodelled

FILLED_IN = ("tool_context", "input_stream")


class FunctionTool:
    def __init__(self, func: Any, **options: Any) -> None:
        self.func = func
        is_plain = not _host.is_unknown(func) and inspect.isroutine(func)
        self.name = func.__name__ if is_plain else unmodelled("this kind of function")
        self.description = inspect.cleandoc(func.__doc__ or "") if is_plain else self.name

    def _input_schema(self) -> Any:
        if _host.is_unknown(self.name) or _host.version("google-adk") < (2, 17):
            return unmodelled("the schema of a function in this release of the ADK")
        hints = get_type_hints(self.func, include_extras=True)
        fields: dict[str, Any] = {}
        for name, parameter in inspect.signature(self.func).parameters.items():
            kind = hints.get(name, Any)
            is_variadic = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
            if name in FILLED_IN or is_variadic:
                continue
            if _host.is_unknown(kind) or get_origin(kind) is Annotated:
                return unmodelled("this type of a parameter in the ADK")
            has_default = not _host.is_same(parameter.default, parameter.empty)
            fields[name] = (kind, parameter.default if has_default else ...)
        if not fields:
            return {"type": "object", "properties": {}}
        return create_model(self.func.__name__ + "Params", **fields).model_json_schema()
