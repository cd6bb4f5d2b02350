"""Markers of parameters that the server fills in itself."""

from typing import Any


class Dependency:
    def __init__(self, *args: Any, **options: Any) -> None:
        pass

    def __class_getitem__(cls, item: Any) -> Any:
        return cls


class Progress(Dependency):
    pass


Depends = Shared = TokenClaim = Dependency
CurrentContext = OptionalCurrentContext = CurrentFastMCP = CurrentRequest = CurrentHeaders = (
    Dependency
)
CurrentAccessToken = CurrentDocket = CurrentWorker = Dependency
