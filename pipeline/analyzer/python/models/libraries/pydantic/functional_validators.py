"""Validators. They run when a model is built, because settings classes rely on them."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

from pydantic_core import PydanticUndefined

from ._unknowns import surely


class Hook:
    """A decorated member of a class. Once the class exists it leaves the plain member in its \
place."""

    def __init__(self, kind: str, member: Any, **details: Any) -> None:
        self.kind = kind
        self.member = member
        self.name: str = details.get("name", "")
        self.mode: str = details.get("mode", "after")
        self.fields: tuple[str, ...] = details.get("fields", ())
        self.details = details

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name
        setattr(owner, name, self.member)
        add_hook(owner, self)

    def covers(self, kind: str, field_name: str) -> bool:
        return self.kind == kind and (field_name in self.fields or "*" in self.fields)


def add_hook(owner: Any, hook: Hook) -> None:
    owner.__pydantic_hooks__ = [*vars(owner).get("__pydantic_hooks__", []), hook]


def hooks_of(cls: type) -> list[Hook]:
    if not surely(hasattr(cls, "__pydantic_hooks__")):
        return []
    found = {
        hook.name: hook
        for base in reversed(cls.__mro__)
        for hook in vars(base).get("__pydantic_hooks__", [])
    }
    return list(found.values())


def _declare(kind: str, **details: Any) -> Callable[[Any], Hook]:
    def declare(member: Any) -> Hook:
        if inspect.isfunction(member) and list(inspect.signature(member).parameters)[:1] == ["cls"]:
            member = classmethod(member)
        return Hook(kind, member, **details)

    return declare


def field_validator(*fields: str, mode: str = "after", **options: Any) -> Callable[[Any], Hook]:
    return _declare("field_validator", fields=fields, mode=mode, **options)


def model_validator(*, mode: str) -> Callable[[Any], Hook]:
    return _declare("model_validator", mode=mode)


def validator(*fields: str, pre: bool = False, **options: Any) -> Callable[[Any], Hook]:
    return _declare(
        "field_validator",
        fields=fields,
        mode="before" if pre else "after",
        old_style=True,
        **options,
    )


def root_validator(method: Any = None, /, *, pre: bool = False, **options: Any) -> Any:
    declare = _declare("model_validator", mode="before" if pre else "values")
    return declare if method is None else declare(method)


class Validator:
    mode = "after"

    def __init__(self, func: Any, json_schema_input_type: Any = PydanticUndefined) -> None:
        self.func = func
        self.json_schema_input_type = json_schema_input_type


class AfterValidator(Validator):
    pass


class BeforeValidator(Validator):
    mode = "before"


class WrapValidator(Validator):
    mode = "wrap"


class PlainValidator(Validator):
    mode = "plain"


class SkipValidation:
    def __class_getitem__(cls, item: Any) -> Any:
        return Annotated[item, cls]


class ValidationInfo:
    context = None
    mode = "python"

    def __init__(
        self, data: dict[str, Any], field_name: str | None, config: dict[str, Any]
    ) -> None:
        self.data = data
        self.field_name = field_name
        self.config = config


def validate_call(function: Any = None, /, **options: Any) -> Any:
    return validate_call if function is None else function
