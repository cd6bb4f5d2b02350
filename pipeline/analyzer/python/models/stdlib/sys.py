"""The interpreter, started as a server is: with pipes for its streams."""

from typing import Any

import _host
import _runtime


class _Version(tuple[Any, ...]):
    major, minor, micro = (
        3,
        _runtime.python_minor,
        _host.unknown("machine_state", "depends on the Python version"),
    )


class _Stream:
    """What arrives is a client's requests, and what is written goes nowhere."""

    encoding = "utf-8"
    closed = False
    _is_binary = False

    @property
    def buffer(self) -> "_Stream":
        stream = _Stream()
        stream._is_binary = True
        return stream

    def readline(self) -> Any:
        line = _host.read_request() + "\n"
        return line.encode() if self._is_binary else line

    def __iter__(self) -> Any:
        return self

    __next__ = readline

    def isatty(self) -> bool:
        return False

    def write(self, text: object) -> None:
        pass

    def flush(self) -> None:
        pass

    def reconfigure(self, **options: object) -> None:
        pass


modules = _runtime.modules
path = _runtime.search_path
version_info = _Version((3, _Version.minor, _Version.micro, "final", 0))
version = f"3.{_Version.minor}.{_Version.micro}"
executable = _runtime.home_folder + "/bin/python"
prefix = base_prefix = _runtime.home_folder
maxsize = 9223372036854775807
stdin = __stdin__ = _Stream()
stdout = __stdout__ = stderr = __stderr__ = _Stream()
platform = _host.unknown_text("machine_state", "depends on the platform")
exit = _runtime.modules["builtins"].exit
_program = _host.unknown("machine_state", "depends on the name that the program is started by")


def __getattr__(name: str) -> Any:
    if name == "argv":
        arguments = globals()["argv"] = [str(_program), *_runtime.read_arguments()]
        return arguments
    if name.startswith("__") or name in ("frozen", "_MEIPASS", "ps1", "real_prefix"):
        raise AttributeError(name)
    return _runtime.opaque("sys." + name)


def _report_uncaught(error: BaseException) -> None:
    if "excepthook" in globals():
        globals()["excepthook"](type(error), error, error.__traceback__)


def exception() -> Any:
    return _runtime.handled_error()


def exc_info() -> Any:
    error = exception()
    return (None, None, None) if error is None else (type(error), error, error.__traceback__)


def getdefaultencoding() -> str:
    return "utf-8"


getfilesystemencoding = getdefaultencoding
