"""Which release of the SDK is modelled, and what it lacks."""

import sys
from typing import Any

import _host

VERSION = _host.version("mcp")
V2 = VERSION >= (2,)


def note_absent(name: str) -> None:
    """What one major release lacks, the other has."""
    _host.note_absent("mcp", name, "<2" if V2 else ">=2")


def require(present: bool, module: str) -> None:
    if not present:
        note_absent(module)
        raise ModuleNotFoundError(f"No module named '{module}'")


def missing_name(module: str, name: str, absent: tuple[str, ...]) -> Any:
    """For a module's `__getattr__`: names that the release lacks fail to import, the rest are \
not modelled."""
    if name in absent:
        note_absent(name)
        raise ImportError(f"cannot import name '{name}' from '{module}'")
    if name.startswith("__"):
        raise AttributeError(name)
    return _host.unknown("unmodelled_feature", f"{module}.{name} is not modelled")


def alias_modules(package: str, modules: dict[str, Any]) -> None:
    """Lets one module of a model answer to the several paths of the real library."""
    for path, module in modules.items():
        sys.modules[f"{package}.{path}"] = module
        parent, _, name = f"{package}.{path}".rpartition(".")
        if name not in vars(sys.modules[parent]):
            setattr(sys.modules[parent], name, module)
