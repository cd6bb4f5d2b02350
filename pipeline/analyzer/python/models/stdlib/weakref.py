"""When an object is collected is not known."""

from typing import Any

import _host

_COLLECTION = "depends on when an object is collected"


def ref(target: Any, callback: Any = None) -> Any:
    if type(target).__module__ == "builtins":
        _host.may_fail(_host.unknown("unmodelled_feature", "the object may take no weak reference"))
    if callback is not None:
        _host.call_any_time(callback, _COLLECTION)
    return lambda: target if _host.unknown("order", _COLLECTION) else None
