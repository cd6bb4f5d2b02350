"""The sentinels and errors that pydantic shares with its users."""

from typing import Any


class PydanticUndefinedType:
    def __repr__(self) -> str:
        return "PydanticUndefined"


PydanticUndefined: Any = PydanticUndefinedType()


class ValidationError(ValueError):
    def __init__(self, title: str, problems: list[dict[str, Any]] | None = None) -> None:
        super().__init__(title)
        self.title = title
        self._problems = problems or []

    def errors(self, **options: Any) -> list[dict[str, Any]]:
        return self._problems

    def error_count(self) -> int:
        return len(self._problems)


class PydanticCustomError(ValueError):
    pass


class PydanticSerializationError(ValueError):
    pass


class PydanticOmit(Exception):
    pass


def to_jsonable_python(
    value: Any, *, by_alias: bool = True, exclude_none: bool = False, **options: Any
) -> Any:
    from pydantic._serialization import Serializer

    return Serializer("json", by_alias, exclude_none).dump(value)
