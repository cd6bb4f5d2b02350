import typing
from typing import Any


class Doc:
    def __init__(self, documentation: str, /) -> None:
        self.documentation = documentation


class deprecated:
    def __init__(self, message: str, /, **options: object) -> None:
        self.message = message

    def __call__(self, target: Any) -> Any:
        target.__deprecated__ = self.message
        return target


def __getattr__(name: str) -> Any:
    return getattr(typing, name)
