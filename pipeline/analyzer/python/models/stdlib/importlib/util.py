import os
from typing import Any

import _runtime


class ModuleSpec:
    def __init__(self, name: str, origin: Any) -> None:
        self.name, self.origin, self.loader = name, origin, self

    def exec_module(self, module: Any) -> None:
        _runtime.run_file(self.origin, module)


def find_spec(name: str, package: str | None = None) -> Any:
    name = _runtime.modules["importlib"]._absolute(name, package)
    return (
        ModuleSpec(name, _runtime.opaque("importlib.util.find_spec")())
        if _runtime.has_module(name)
        else None
    )


def spec_from_file_location(name: str, location: Any, **options: Any) -> ModuleSpec:
    return ModuleSpec(name, os.fspath(location))


def module_from_spec(spec: ModuleSpec) -> Any:
    module = _runtime.new_module(spec.name)
    module.__file__, module.__package__ = spec.origin, spec.name.rpartition(".")[0]
    return module
