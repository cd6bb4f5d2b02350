"""Nothing is written anywhere."""

from typing import Any

import _host

NOTSET, DEBUG, INFO, WARNING, ERROR, CRITICAL = 0, 10, 20, 30, 40, 50
WARN, FATAL = WARNING, CRITICAL
_nameToLevel = {
    "CRITICAL": 50,
    "FATAL": 50,
    "ERROR": 40,
    "WARN": 30,
    "WARNING": 30,
    "INFO": 20,
    "DEBUG": 10,
    "NOTSET": 0,
}


def _ignore(*args: Any, **options: Any) -> None:
    pass


debug = info = warning = warn = error = exception = critical = log = _ignore
disable = captureWarnings = addLevelName = setLoggerClass = shutdown = _ignore


class Filter:
    __init__ = setLevel = setFormatter = addFilter = removeFilter = flush = close = _ignore


class FileHandler(Filter):
    def __init__(self, filename: Any, *args: Any, **options: Any) -> None:
        _host.note_call("logging.FileHandler", None, filename)


Formatter = Handler = StreamHandler = NullHandler = Filter


class Logger(Filter):
    debug = info = warning = warn = error = exception = critical = log = removeHandler = _ignore

    def __init__(self, name: Any = "root", level: Any = NOTSET) -> None:
        self.name = name

    def addHandler(self, handler: Any) -> None:
        """One of the package's own runs whenever something is logged."""
        if not _host.is_unknown(handler) and type(handler) not in (Filter, FileHandler):
            _host.call_any_time(handler.emit, "depends on what is logged")

    def getChild(self, suffix: str) -> "Logger":
        return getLogger(f"{self.name}.{suffix}")


LoggerAdapter = Logger
root = Logger()


def basicConfig(*, filename: Any = None, handlers: Any = None, **options: Any) -> None:
    if filename:
        FileHandler(filename)
    for handler in handlers or ():
        root.addHandler(handler)


def getLogger(name: str | None = None) -> Logger:
    return root if not _host.is_unknown(name) and name is None else Logger(name)


def getLevelNamesMapping() -> dict[str, int]:
    return dict(_nameToLevel)


def getLevelName(level: Any) -> Any:
    names: dict[Any, Any] = {
        number: name for name, number in _nameToLevel.items() if name != "FATAL"
    }
    return (names | _nameToLevel).get(level, f"Level {level}")
