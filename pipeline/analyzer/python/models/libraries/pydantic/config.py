from collections.abc import Callable
from typing import Any


def ConfigDict(**options: Any) -> dict[str, Any]:
    return options


def with_config(config: dict[str, Any] | None = None, /, **options: Any) -> Callable[[Any], Any]:
    def attach(cls: Any) -> Any:
        cls.__pydantic_config__ = config or options
        return cls

    return attach


class Extra:
    allow = "allow"
    ignore = "ignore"
    forbid = "forbid"
