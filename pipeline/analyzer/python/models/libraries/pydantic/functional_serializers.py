from collections.abc import Callable
from typing import Any

from pydantic_core import PydanticUndefined

from .functional_validators import Hook


class PlainSerializer:
    def __init__(
        self, func: Any, return_type: Any = PydanticUndefined, when_used: str = "always"
    ) -> None:
        self.func = func
        self.return_type = return_type
        self.when_used = when_used


class WrapSerializer(PlainSerializer):
    pass


def field_serializer(*fields: str, mode: str = "plain", **options: Any) -> Callable[[Any], Hook]:
    return lambda member: Hook("field_serializer", member, fields=fields, mode=mode, **options)


def model_serializer(method: Any = None, /, **options: Any) -> Any:
    def declare(member: Any) -> Hook:
        return Hook("model_serializer", member, **options)

    return declare if method is None else declare(method)


def serializer_of(hook: Hook) -> PlainSerializer:
    function = getattr(hook.member, "__func__", hook.member)
    details = hook.details
    return PlainSerializer(
        function, details.get("return_type", PydanticUndefined), details.get("when_used", "always")
    )


class SerializeAsAny:
    def __class_getitem__(cls, item: Any) -> Any:
        return item
