import importlib.resources
import os
from typing import Any, NamedTuple

import _runtime


class ModuleInfo(NamedTuple):
    module_finder: Any
    name: str
    ispkg: bool


def iter_modules(path: Any = None, prefix: str = "") -> Any:
    for folder in (
        _runtime.opaque("pkgutil.iter_modules")() if path is None else map(os.fspath, path)
    ):
        for name in _runtime.list_folder(folder) or ():
            if _runtime.is_file(f"{folder}/{name}/__init__.py"):
                yield ModuleInfo(None, prefix + name, True)
            elif name.endswith(".py") and name != "__init__.py":
                yield ModuleInfo(None, prefix + name[:-3], False)


def walk_packages(path: Any = None, prefix: str = "", onerror: Any = None) -> Any:
    for found in iter_modules(path, prefix):
        yield found
        if found.ispkg and _runtime.has_module(found.name):
            yield from walk_packages(_runtime.import_module(found.name).__path__, found.name + ".")


def extend_path(path: Any, name: str) -> Any:
    return path


get_data = importlib.resources.read_binary
