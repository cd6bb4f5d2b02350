"""A fresh machine: no files but the package's own, and those that the program makes."""

from typing import Any

import _host
import _runtime

name = _host.unknown_text("machine_state", "depends on the platform")
sep, pathsep, linesep, curdir, pardir, devnull, altsep = (
    "/",
    ":",
    "\n",
    ".",
    "..",
    "/dev/null",
    None,
)
F_OK, X_OK, W_OK, R_OK = 0, 1, 2, 4
error = OSError
_ALWAYS_SET = {"HOME": _runtime.home_folder, "PATH": _runtime.home_folder + "/bin"}
_made: dict[str, Any] = {}
"""By absolute path: a file's contents, or None for a folder."""


class _Environment:
    def __init__(self) -> None:
        self._changes: dict[str, Any] = {}

    def get(self, key: str, default: Any = None) -> Any:
        if key in self._changes:
            value = self._changes[key]
        else:
            value = _ALWAYS_SET[key] if key in _ALWAYS_SET else _runtime.read_variable(key)
        return default if value is None else value

    def __getitem__(self, key: str) -> Any:
        value = self.get(key)
        if value is None:
            raise KeyError(key)
        return value

    def __contains__(self, key: str) -> bool:
        return self.get(key) is not None

    def __setitem__(self, key: str, value: Any) -> None:
        if not _host.is_unknown(key):
            self._changes[key] = value

    def __delitem__(self, key: str) -> None:
        self[key] = None

    def pop(self, key: str, *default: Any) -> Any:
        value = self.get(key, *default) if default else self[key]
        del self[key]
        return value

    def setdefault(self, key: str, value: Any) -> Any:
        self[key] = value = self.get(key, value)
        return value

    def update(self, *args: Any, **entries: Any) -> None:
        for key, value in dict(*args, **entries).items():
            self[key] = value

    def _entries(self) -> dict[str, Any]:
        entries = {
            **_ALWAYS_SET,
            **{key: self.get(key) for key in _runtime.set_variables()},
            **self._changes,
        }
        return {key: value for key, value in entries.items() if value is not None}

    def copy(self) -> Any:
        copied = _Environment()
        copied._changes = dict(self._changes)
        return copied

    def keys(self) -> Any:
        return self._entries().keys()

    def values(self) -> Any:
        return self._entries().values()

    def items(self) -> Any:
        return self._entries().items()

    def __iter__(self) -> Any:
        return iter(self._entries())


environ = _Environment()
putenv, unsetenv = environ.__setitem__, environ.__delitem__
_exit = _runtime.exit


def getenv(key: str, default: Any = None) -> Any:
    return environ.get(key, default)


class _PathLikeMeta(type):
    def __instancecheck__(cls, value: object) -> bool:
        return cls is PathLike and hasattr(value, "__fspath__")


class PathLike(metaclass=_PathLikeMeta):
    pass


def fspath(path: Any) -> Any:
    if _host.is_unknown(path) or isinstance(path, (str, bytes)):
        return path
    if not hasattr(path, "__fspath__"):
        raise TypeError(f"expected str, bytes or os.PathLike object, not {type(path).__name__}")
    return path.__fspath__()


def getcwd() -> str:
    return _runtime.working_folder


def _absolute(path: Any) -> Any:
    return _runtime.import_module("os.path").abspath(path)


def makedirs(name: Any, *args: Any, **options: Any) -> None:
    folder = _absolute(name)
    while not _host.is_unknown(folder) and folder:
        _made[folder], folder = None, folder.rpartition("/")[0]


mkdir = makedirs


def listdir(path: Any = ".") -> Any:
    folder = _absolute(path)
    names = _runtime.list_folder(folder)
    if names is None and not _runtime.import_module("os.path").isdir(folder):
        raise FileNotFoundError(f"No such file or directory: '{folder}'")
    return [] if names is None else names


def scandir(path: Any = ".") -> Any:
    return _runtime.import_module("pathlib").Path(path).iterdir()


def walk(top: Any, *args: Any, **options: Any) -> Any:
    top = fspath(top)
    names = _runtime.list_folder(top) or []
    folders = [name for name in names if not _runtime.is_file(f"{top}/{name}")]
    yield top, folders, [name for name in names if name not in folders]
    for folder in [] if _host.is_unknown(names) else folders:
        yield from walk(f"{top}/{folder}")


def access(path: Any, mode: int) -> Any:
    return _runtime.import_module("os.path").exists(path)


def system(command: object) -> Any:
    return _runtime.import_module("subprocess").call(command)


def execv(program: object, *args: object) -> None:
    _host.note_process()
    _runtime.wait_for_ever()


execve = execvp = execvpe = execl = execlp = execv
