"""A fresh account: no files but the package's own, the system's and those the program makes."""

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
# The system sets these, and clients pass them on.
_OF_THE_SYSTEM = {
    *("APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "HOSTNAME", "LANG", "LOCALAPPDATA"),
    *("LOGNAME", "OS", "PROCESSOR_ARCHITECTURE", "PWD", "SHELL", "SYSTEMDRIVE", "SYSTEMROOT"),
    *("TERM", "USER", "USERNAME", "USERPROFILE"),
}
_made: dict[str, Any] = {}
"""By absolute path: a file's contents, or None for a folder."""
_changed: list[str] = []
"""Paths at and below which it is no longer known what there is."""


class _Environment:
    def __init__(self) -> None:
        self._changes: dict[str, Any] = {}
        self._is_environment = True

    def get(self, key: str, default: Any = None) -> Any:
        if _host.is_unknown(key):
            value = _runtime.read_variable(key)
        elif key in self._changes:
            value = self._changes[key]
        elif key in _OF_THE_SYSTEM:
            value = _host.unknown("machine_state", f"depends on the variable {key}")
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


def _of_the_system(path: Any) -> Any:
    """An unknown if the absolute path may lead to files that only some machines have."""
    if _host.is_unknown(path):
        return path
    may_have_files = _host.may_have_files() or _host.has_run_program()
    if may_have_files and not _runtime.is_file(path) and not _runtime.list_folder(path):
        return _host.unknown("machine_state", "depends on a file")
    if any([f"{path}/".startswith(f"{changed}/") for changed in _changed]):
        return _host.unknown("machine_state", "depends on a file that start-up moves or removes")
    if path in _made or path in ("/", "/tmp") or not _runtime.is_system_path(path):
        return None
    return _host.unknown("machine_state", f"depends on whether the machine has {path}")


def makedirs(name: Any, *args: Any, **options: Any) -> None:
    folder = _absolute(name)
    _host.note_call("os.makedirs", None, folder)
    _host.may_fail(_of_the_system(folder))
    while not _host.may_have_files() and not _host.is_unknown(folder) and folder:
        _made[folder], folder = None, folder.rpartition("/")[0]


mkdir = makedirs


def _changing(function: str, position: int) -> Any:
    """A function that changes the files that its arguments name, from this position on."""

    def change(*paths: Any, **options: Any) -> Any:
        for path in paths[:position]:
            _host.note_call("io.open", None, path)
        for path in paths[position:2]:
            is_path = _host.is_a(path, (str, PathLike))
            if is_path or _host.is_unknown(path):
                _host.note_call(function, None, path)
            if is_path and not _host.is_calling() and not _host.is_unknown(full := _absolute(path)):
                _changed.append(full)
        return _host.may_fail(_runtime.of_machine("os.stat()"))

    return change


remove = unlink = rmdir = _changing("os.remove", 0)
rename = replace = _changing("os.rename", 0)
link = symlink = _changing("os.link", 1)


def listdir(path: Any = ".") -> Any:
    folder = _absolute(path)
    _host.note_call("io.open", None, folder)
    if _host.is_unknown(doubt := _of_the_system(folder)):
        return _host.may_fail(doubt)
    names = _runtime.list_folder(folder)
    if names is None and not _runtime.import_module("os.path").isdir(folder):
        raise FileNotFoundError(f"No such file or directory: '{folder}'")
    return [] if names is None else names


def scandir(path: Any = ".") -> Any:
    return _runtime.import_module("pathlib").Path(path).iterdir()


def walk(top: Any, *args: Any, **options: Any) -> Any:
    top = fspath(top)
    _host.note_call("io.open", None, top)
    if _host.may_have_files() and _host.is_unknown(doubt := _of_the_system(_absolute(top))):
        yield from _host.derived_from(_runtime.derived(doubt, object), top)
        return
    names = _runtime.list_folder(top) or []
    folders = [name for name in names if not _runtime.is_file(f"{top}/{name}")]
    yield top, folders, [name for name in names if name not in folders]
    for folder in [] if _host.is_unknown(names) else folders:
        yield from walk(f"{top}/{folder}")


def access(path: Any, mode: int) -> Any:
    return _runtime.import_module("os.path").exists(path)


def system(command: object) -> Any:
    return _runtime.import_module("subprocess").call(command, shell=True)


def execv(program: object, *args: object) -> None:
    _host.note_process()
    _host.note_call("subprocess.run", None, [program], *args)
    _runtime.wait_for_ever()


execve = execvp = execvpe = execl = execlp = execv
