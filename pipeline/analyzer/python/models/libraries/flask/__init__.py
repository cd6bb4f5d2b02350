"""Only the request, which Flask's handlers import rather than take."""

from typing import Any

import _runtime

request = _runtime.import_module("_web").BlockingRequest()


def __getattr__(name: str) -> Any:
    return _runtime.opaque("flask." + name)
