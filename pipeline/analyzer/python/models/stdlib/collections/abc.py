"""The abstract classes. Those without methods of their own are made when first asked for."""

from abc import ABCMeta
from typing import Any

import _runtime

_VIEW = _runtime.classes["dict_view"]
_BY_METHODS = {
    "AsyncGenerator": "__aiter__ __anext__ aclose",
    "AsyncIterable": "__aiter__",
    "AsyncIterator": "__aiter__ __anext__",
    "Callable": "__call__",
    "Collection": "__len__ __iter__ __contains__",
    "Container": "__contains__",
    "Generator": "__next__ send",
    "Iterable": "__iter__",
    "Iterator": "__iter__ __next__",
    "Reversible": "__len__ __getitem__",
    "Sized": "__len__",
}
_BY_CLASSES: dict[str, Any] = {
    "Awaitable": _runtime.classes["coroutine"],
    "Coroutine": _runtime.classes["coroutine"],
    "Hashable": (str, int, float, bytes, tuple, frozenset, type, type(None)),
    "ItemsView": _VIEW,
    "KeysView": _VIEW,
    "MutableSequence": list,
    "MutableSet": set,
    "Sequence": (list, tuple, str, bytes, range),
    "Set": (set, frozenset),
    "ValuesView": _VIEW,
}


def __getattr__(name: str) -> Any:
    if name not in _BY_METHODS and name not in _BY_CLASSES:
        return _runtime.opaque("collections.abc." + name)

    def recognises(cls: type) -> bool:
        if name in _BY_CLASSES:
            return issubclass(cls, _BY_CLASSES[name])
        if name == "Callable" and cls.__name__ in (
            "method",
            "builtin_function_or_method",
            "method_descriptor",
        ):
            return True
        return all(
            [any([it in vars(base) for base in cls.__mro__]) for it in _BY_METHODS[name].split()]
        )

    made = globals()[name] = ABCMeta(name, (), {"__module__": __name__, "_recognises": recognises})
    return made


class Mapping(metaclass=ABCMeta):
    @staticmethod
    def _recognises(cls: type) -> bool:
        return issubclass(cls, dict)

    def get(self: Any, key: Any, default: Any = None) -> Any:
        return self[key] if key in self else default

    def __contains__(self: Any, key: Any) -> bool:
        try:
            self[key]
        except KeyError:
            return False
        return True

    def keys(self: Any) -> Any:
        return dict.fromkeys(self).keys()

    def values(self: Any) -> Any:
        return [self[key] for key in self]

    def items(self: Any) -> Any:
        return [(key, self[key]) for key in self]


class MutableMapping(Mapping):
    _recognises = staticmethod(Mapping._recognises)

    def update(self: Any, *args: Any, **entries: Any) -> None:
        for key, value in dict(*args, **entries).items():
            self[key] = value

    def setdefault(self: Any, key: Any, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def pop(self: Any, key: Any, *default: Any) -> Any:
        if default and key not in self:
            return default[0]
        value = self[key]
        del self[key]
        return value

    def clear(self: Any) -> None:
        for key in list(self):
            del self[key]
