from functools import reduce
from typing import Any

import _runtime

_SYMBOLS = {
    **{
        "add": "+",
        "sub": "-",
        "mul": "*",
        "truediv": "/",
        "floordiv": "//",
        "mod": "%",
        "pow": "**",
    },
    **{"or_": "|", "and_": "&", "xor": "^", "is_": "is", "is_not": "is not"},
    **{"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="},
}


def __getattr__(name: str) -> Any:
    return (
        eval(f"lambda a, b: a {_SYMBOLS[name]} b")
        if name in _SYMBOLS
        else _runtime.opaque("operator." + name)
    )


def _getter(read: Any, keys: Any) -> Any:
    return lambda value: (
        read(value, keys[0]) if len(keys) == 1 else tuple([read(value, key) for key in keys])
    )


def getitem(value: Any, key: Any) -> Any:
    return value[key]


def itemgetter(*keys: Any) -> Any:
    return _getter(getitem, keys)


def attrgetter(*paths: str) -> Any:
    return _getter(lambda value, path: reduce(getattr, path.split("."), value), paths)


def methodcaller(name: str, /, *args: Any, **options: Any) -> Any:
    return lambda value: getattr(value, name)(*args, **options)
