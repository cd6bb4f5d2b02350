"""Markers of parameters that the server fills in itself."""

from typing import Any

import _host


class Dependency:
    def __init__(self, *args: Any, **options: Any) -> None:
        pass

    def __class_getitem__(cls, item: Any) -> Any:
        return cls


class Progress(Dependency):
    pass


class Depends(Dependency):
    def __init__(self, factory: Any, *args: Any, **options: Any) -> None:
        self.factory = factory


def injected(default: Any, context: Any) -> Any:
    """What a parameter with this default is given when the caller leaves it out."""
    if not _host.is_a(default, Dependency):
        return default
    if not _host.is_a(default, Depends):
        return context
    made = _host.run(default.factory())
    if not _host.is_unknown(made) and hasattr(made, "__aenter__"):
        return _host.run(made.__aenter__())
    return made.__enter__() if not _host.is_unknown(made) and hasattr(made, "__enter__") else made


Shared = Depends
TokenClaim = Dependency
CurrentContext = OptionalCurrentContext = CurrentFastMCP = CurrentRequest = CurrentHeaders = (
    Dependency
)
CurrentAccessToken = CurrentDocket = CurrentWorker = Dependency
