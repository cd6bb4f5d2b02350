from contextlib import nullcontext
from pathlib import Path
from typing import Any

import _host
import _runtime


def files(anchor: Any) -> Any:
    module = _runtime.import_module(anchor) if isinstance(anchor, str) else anchor
    if _host.is_unknown(module):
        return module
    return Path(module.__path__[0]) if hasattr(module, "__path__") else Path(module.__file__).parent


as_file = nullcontext


def path(anchor: Any, name: str) -> Any:
    return nullcontext(files(anchor) / name)


def read_text(anchor: Any, name: str, *args: Any, **options: Any) -> Any:
    return (files(anchor) / name).read_text()


def read_binary(anchor: Any, name: str) -> Any:
    return (files(anchor) / name).read_bytes()


def open_text(anchor: Any, name: str, *args: Any, **options: Any) -> Any:
    return (files(anchor) / name).open()
