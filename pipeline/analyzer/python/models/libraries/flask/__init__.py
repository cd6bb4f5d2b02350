"""Only the request, which Flask's handlers import rather than take."""

from typing import Any

import _runtime
import _web

request = _web.BlockingRequest()


def __getattr__(name: str) -> Any:
    return _runtime.opaque("flask." + name)
