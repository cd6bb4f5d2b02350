from typing import Any

import _host
import _runtime


def _absolute(name: str, package: Any) -> str:
    if _host.is_unknown(name) or not name.startswith("."):
        return name
    rest = name.lstrip(".")
    base: str = package.rsplit(".", len(name) - len(rest) - 1)[0]
    return f"{base}.{rest}" if rest else base


def import_module(name: str, package: str | None = None) -> Any:
    return _runtime.import_module(_absolute(name, package))


def invalidate_caches() -> None:
    pass


def reload(module: Any) -> Any:
    _runtime.run_file(module.__file__, module)
    return module
