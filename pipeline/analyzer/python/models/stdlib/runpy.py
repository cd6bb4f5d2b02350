import importlib.util
from typing import Any

import _runtime


def run_path(path_name: Any, init_globals: Any = None, run_name: str = "<run_path>") -> Any:
    spec: Any = importlib.util.spec_from_file_location(run_name, path_name)
    module = importlib.util.module_from_spec(spec)
    _runtime.run_file(spec.origin, module)
    return vars(module)
