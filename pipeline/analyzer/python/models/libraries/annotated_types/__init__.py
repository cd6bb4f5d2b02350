"""Constraints for `Annotated`. pydantic reads them through `constraints`."""

from typing import Any


class BaseMetadata:
    def constraints(self) -> dict[str, Any]:
        return dict(vars(self))


class Gt(BaseMetadata):
    def __init__(self, gt: Any) -> None:
        self.gt = gt


class Ge(BaseMetadata):
    def __init__(self, ge: Any) -> None:
        self.ge = ge


class Lt(BaseMetadata):
    def __init__(self, lt: Any) -> None:
        self.lt = lt


class Le(BaseMetadata):
    def __init__(self, le: Any) -> None:
        self.le = le


class MultipleOf(BaseMetadata):
    def __init__(self, multiple_of: Any) -> None:
        self.multiple_of = multiple_of


class MinLen(BaseMetadata):
    def __init__(self, min_length: int) -> None:
        self.min_length = min_length


class MaxLen(BaseMetadata):
    def __init__(self, max_length: int) -> None:
        self.max_length = max_length


class Interval(BaseMetadata):
    def __init__(self, *, gt: Any = None, ge: Any = None, lt: Any = None, le: Any = None) -> None:
        self.gt, self.ge, self.lt, self.le = gt, ge, lt, le


class Len(BaseMetadata):
    def __init__(self, min_length: int = 0, max_length: int | None = None) -> None:
        self.min_length, self.max_length = min_length, max_length

    def constraints(self) -> dict[str, Any]:
        return {"min_length": self.min_length or None, "max_length": self.max_length}


class Predicate:
    def __init__(self, func: Any) -> None:
        self.func = func
