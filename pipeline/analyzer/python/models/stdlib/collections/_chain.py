"""Views of other mappings, apart because few programs need their base classes."""

from collections.abc import Mapping, MutableMapping
from typing import Any

import _runtime


class ChainMap(MutableMapping[Any, Any]):
    def __init__(self, *maps: Any) -> None:
        self.maps = list(maps) or [{}]

    def _merged(self) -> dict[Any, Any]:
        merged: dict[Any, Any] = {}
        for entries in reversed(self.maps):
            merged.update(entries)
        return merged

    def __getitem__(self, key: Any) -> Any:
        for entries in self.maps:
            if key in entries:
                return entries[key]
        raise KeyError(key)

    def __setitem__(self, key: Any, value: Any) -> None:
        self.maps[0][key] = value

    def __delitem__(self, key: Any) -> None:
        del self.maps[0][key]

    def __iter__(self) -> Any:
        return iter(self._merged())

    def __len__(self) -> int:
        return len(self._merged())

    def __repr__(self) -> Any:
        return _runtime.opaque("collections.ChainMap.__repr__")()

    def new_child(self, m: Any = None) -> Any:
        return type(self)({} if m is None else m, *self.maps)


class MappingProxyType(Mapping[Any, Any]):
    def __init__(self, mapping: Any) -> None:
        self._mapping = mapping

    def __getitem__(self, key: Any) -> Any:
        return self._mapping[key]

    def __setitem__(self, key: Any, *value: Any) -> None:
        raise TypeError("'mappingproxy' object does not support item assignment")

    __delitem__ = __setitem__

    def __contains__(self, key: Any) -> bool:
        return key in self._mapping

    def __iter__(self) -> Any:
        return iter(self._mapping)

    def __len__(self) -> int:
        return len(self._mapping)

    def __eq__(self, other: Any) -> Any:
        return self._mapping == other

    def __or__(self, other: Any) -> Any:
        return {**self._mapping, **other}

    def copy(self) -> Any:
        return self._mapping.copy()
