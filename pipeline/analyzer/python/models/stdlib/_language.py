"""Parts of the language that the interpreter leaves to Python."""

from types import SimpleNamespace
from typing import Any

import _runtime


def match_sequence(subject: Any, count: int, star: int | None) -> Any:
    if not isinstance(subject, (list, tuple, range)):
        return None
    items = list(subject)
    if star is None:
        return [*items, None] if len(items) == count else None
    end = len(items) - (count - star - 1)
    return [*items[:star], items[star:end], *items[end:], None] if end >= star else None


def match_mapping(subject: Any, *keys: Any) -> Any:
    if not hasattr(subject, "keys") or not all([key in subject for key in keys]):
        return None
    return [
        *[subject[key] for key in keys],
        {key: subject[key] for key in subject if key not in keys},
    ]


def match_class(subject: Any, cls: Any, positional: int, *names: str) -> Any:
    if not isinstance(subject, cls):
        return None
    own = [] if hasattr(cls, "__match_args__") else [subject][:positional]
    wanted = [*getattr(cls, "__match_args__", ())[:positional], *names]
    return (
        [*own, *[getattr(subject, name) for name in wanted], None]
        if all([hasattr(subject, it) for it in wanted])
        else None
    )


def function_attribute(function: Any, name: str) -> Any:
    parameters = _runtime.parameters(function)
    if name == "__defaults__":
        return tuple([entry[2] for entry in parameters if entry[1] < 2 and len(entry) > 2]) or None
    if name == "__kwdefaults__":
        return {
            entry[0]: entry[2] for entry in parameters if entry[1] == 3 and len(entry) > 2
        } or None
    names = [
        [entry[0] for entry in parameters if entry[1] in kinds] for kinds in ((0, 1), (3,), (2, 4))
    ]
    return Code(
        co_name=function.__name__,
        co_argcount=len(names[0]),
        co_kwonlyargcount=len(names[1]),
        co_varnames=(*names[0], *names[1], *names[2]),
        co_filename=function.__globals__.get("__file__"),
        function=function,
    )


def new_function(
    cls: type, code: Any, globals: Any, name: Any = None, argdefs: Any = None, closure: Any = None
) -> Any:
    """`types.FunctionType`, as it is used to copy a function under another name."""
    if not isinstance(code, Code) or argdefs != code.function.__defaults__:
        return _runtime.opaque("types.FunctionType")()
    function = _runtime.copy_function(code.function)
    function.__name__, function.__annotations__ = name or code.co_name, {}
    return function


class Code(SimpleNamespace):
    pass
