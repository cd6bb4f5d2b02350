"""PyYAML's readers."""

from typing import Any

import _host
import _runtime


class YAMLError(Exception):
    pass


def safe_load(stream: Any) -> Any:
    text = stream if _host.is_unknown(stream) or isinstance(stream, (str, bytes)) else stream.read()
    return _runtime.parse(
        "yaml", text.decode() if not _host.is_unknown(text) and isinstance(text, bytes) else text
    )


def load(stream: Any, Loader: Any = None) -> Any:
    """Some loaders call any function that the text names."""
    document = safe_load(stream)
    if _host.is_unknown(document):
        _host.note_call("yaml.load", None)
    return document


full_load = load
