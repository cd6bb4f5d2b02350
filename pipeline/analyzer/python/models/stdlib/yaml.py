"""PyYAML's readers."""

from typing import Any

import _host
import _runtime


class YAMLError(Exception):
    pass


def load(stream: Any, Loader: Any = None) -> Any:
    text = stream if _host.is_unknown(stream) or isinstance(stream, (str, bytes)) else stream.read()
    return _runtime.parse(
        "yaml", text.decode() if not _host.is_unknown(text) and isinstance(text, bytes) else text
    )


safe_load = full_load = load
