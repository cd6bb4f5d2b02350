"""The classes as types. Their values are not modelled."""

from typing import Any

import _runtime


class _Address:
    def __new__(cls, *args: Any, **options: Any) -> Any:
        return _runtime.opaque("ipaddress." + cls.__name__)()


def __getattr__(name: str) -> Any:
    if not name.startswith("IPv"):
        return _runtime.opaque("ipaddress." + name)
    made = globals()[name] = type(name, (_Address,), {"__module__": __name__})
    return made
