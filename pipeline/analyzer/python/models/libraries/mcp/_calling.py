"""Calls a tool's function with the arguments of a request, as the high-level servers do."""

from enum import Enum
from typing import Any, Literal, get_origin

import _host
import _runtime
from _host import is_unknown
from pydantic import BaseModel
from pydantic._hints import EMPTY, FunctionHints, NoneType, alternatives
from pydantic._unknowns import is_a, is_same, is_subclass
from pydantic.fields import FieldInfo

_ABSENT = object()


class CallParams:
    meta = None

    def __init__(self, name: str, arguments: Any) -> None:
        self.name = name
        self.arguments = arguments


class CallRequest:
    method = "tools/call"

    def __init__(self, name: str, arguments: Any) -> None:
        self.params = CallParams(name, arguments)


def _is_narrow(member: Any) -> bool:
    return (
        is_same(get_origin(member), Literal)
        or is_subclass(member, (int, float, Enum))
        or is_same(member, NoneType)
    )


def _field(value: Any, annotation: Any) -> Any:
    """A field that holds no free text must not pass for text of the caller's."""
    if all([_is_narrow(member) for member in alternatives(annotation)]):
        return _host.tamed(value)
    return value


def _validated(value: Any, annotation: Any) -> Any:
    """An instance, so that the methods of the package's own model can be followed."""
    members = alternatives(annotation)
    if len(members) != 1 or not is_subclass(members[0], BaseModel) or not is_unknown(value):
        return value
    fields = members[0].model_fields.items()
    given = {name: _field(getattr(value, name), field.annotation) for name, field in fields}
    return members[0].model_construct(**given)


def call_function(function: Any, arguments: Any, context: Any, inject: Any = None) -> Any:
    """`inject` gives the value for a parameter that the server fills in, by its default."""
    if is_unknown(function):
        return function(arguments)
    hints = FunctionHints(function)
    given = {}
    for name, parameter in hints.parameters.items():
        annotation, default = hints.types[name], parameter.default
        key = (default.alias or name) if is_a(default, FieldInfo) else name
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        if any([is_subclass(member, type(context)) for member in alternatives(annotation)]):
            given[name] = context
        elif not is_same(arguments.get(key, _ABSENT), _ABSENT):
            given[name] = _validated(arguments.get(key, None), annotation)
        elif inject is not None and not is_same(default, EMPTY):
            given[name] = inject(default)
        elif is_same(default, EMPTY):
            given[name] = _runtime.opaque("a parameter that the server fills in")
    return _serialized(_host.run(function(**given)))


def _serialized(result: Any) -> Any:
    """Turning a result into JSON runs a generator, and an object's own `__str__`."""
    if is_unknown(result):
        return result
    if hasattr(result, "__next__"):
        return list(result)
    has_own_text = type(result).__module__ != "builtins" and "__str__" in vars(type(result))
    return str(result) if has_own_text else result
