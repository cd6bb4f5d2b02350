"""`ChainMap`, apart because few programs need its base classes."""

from collections.abc import MutableMapping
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
