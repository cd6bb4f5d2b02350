from enum import Enum
from typing import Any

import _runtime
from _host import is_a, is_unknown, json_copy

_SHARED = (
    str,
    int,
    float,
    bytes,
    type,
    frozenset,
    range,
    type(None),
    type(...),
    Enum,
    _runtime.classes["module"],
)


def _is_shared(value: Any) -> bool:
    if is_unknown(value) or is_a(value, _SHARED) or type(value) is object:
        return True
    is_special = type(value).__module__ in ("builtins", "typing") and not isinstance(
        value, (list, tuple, dict, set)
    )
    return is_special or type(value).__name__ in ("PydanticUndefinedType", "_Marker")


def _rebuilt(value: Any, change: Any, memo: dict[int, Any]) -> Any:
    kind: Any = type(value)
    if isinstance(value, tuple):
        return tuple.__new__(kind, [change(item) for item in value])
    made = memo[id(value)] = object.__new__(kind)
    if isinstance(value, dict):
        dict.update(made, {key: change(item) for key, item in dict.items(value)})
    elif isinstance(value, (list, set)):
        container: Any = list if isinstance(value, list) else set
        container.__init__(made, [change(item) for item in value])
    if kind not in (list, dict, set):
        vars(made).update({name: change(item) for name, item in vars(value).items()})
    return made


def copy(x: Any) -> Any:
    if _is_shared(x):
        return x
    return x.__copy__() if hasattr(type(x), "__copy__") else _rebuilt(x, lambda item: item, {})


def deepcopy(x: Any, memo: Any = None) -> Any:
    if _is_shared(x):
        return x
    if plain := json_copy(x):
        return plain
    memo = {} if memo is None else memo
    if id(x) in memo:
        return memo[id(x)]
    return (
        x.__deepcopy__(memo)
        if hasattr(type(x), "__deepcopy__")
        else _rebuilt(x, lambda item: deepcopy(item, memo), memo)
    )
