"""python-dotenv. A `.env` file may hold secrets, so only the names in it are read."""

import os
from typing import Any

import _host
import _runtime

_paths = _runtime.import_module("os.path")


def find_dotenv(filename: str = ".env", *args: Any, **options: Any) -> str:
    path = os.path.abspath(filename)
    return path if os.path.isfile(path) else ""


def dotenv_values(dotenv_path: Any = None, *args: Any, **options: Any) -> dict[str, Any]:
    path = os.path.abspath(dotenv_path or ".env")
    _host.note_call("io.open", None, path)
    # A file that the user may have is configuration, as the variables in it would be.
    if _host.is_unknown(path) or not _host.surely(_paths._is_own_file(path)):
        return {}
    with open(path) as file:
        lines = [line.strip().removeprefix("export ") for line in file]
    names = [line.partition("=")[0].strip() for line in lines if "=" in line and line[0] != "#"]
    return {name: _from_file(name) for name in names}


def _from_file(name: str) -> Any:
    return _runtime.derived(_host.unknown("configuration", f"depends on {name} in `.env`"), str)


def load_dotenv(
    dotenv_path: Any = None, *args: Any, override: bool = False, **options: Any
) -> bool:
    values = dotenv_values(dotenv_path)
    for name, value in values.items():
        if override or name not in os.environ:
            os.environ[name] = value
    return bool(values)


def get_key(dotenv_path: Any, key_to_get: str, **options: Any) -> Any:
    return dotenv_values(dotenv_path).get(key_to_get)
