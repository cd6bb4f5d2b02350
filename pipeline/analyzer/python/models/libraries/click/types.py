from enum import Enum
from typing import Any

from _host import is_unknown

from .exceptions import BadParameter


class ParamType:
    def __class_getitem__(cls, item: Any) -> Any:
        return cls

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        return value

    def fail(self, message: str, *args: Any, **options: Any) -> None:
        raise BadParameter(message)


class _Called(ParamType):
    def __init__(self, function: Any) -> None:
        self.function = function

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        return self.function(value)


def _truth(value: Any) -> Any:
    return (
        value
        if isinstance(value, bool)
        else str(value).strip().lower() in ("1", "true", "t", "yes", "y", "on")
    )


STRING, INT, FLOAT, BOOL = _Called(str), _Called(int), _Called(float), _Called(_truth)


def IntRange(*bounds: Any, **options: Any) -> ParamType:
    return INT


def FloatRange(*bounds: Any, **options: Any) -> ParamType:
    return FLOAT


class Path(ParamType):
    def __init__(
        self, *args: Any, path_type: Any = None, resolve_path: bool = False, **checks: Any
    ) -> None:
        self.path_type = path_type
        self.resolve_path = resolve_path

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        if self.resolve_path:
            import os.path

            value = os.path.realpath(value)
        return value if self.path_type is None else self.path_type(value)


class Choice(ParamType):
    def __init__(self, choices: Any, case_sensitive: bool = True) -> None:
        self.choices = choices
        self.case_sensitive = case_sensitive

    def spelling(self, choice: Any) -> Any:
        text = choice.name if isinstance(choice, Enum) else str(choice)
        return text if self.case_sensitive else text.lower()

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        for choice in self.choices:
            if self.spelling(choice) == self.spelling(value):
                return choice
        raise BadParameter(f"{value} is not one of the choices")


def type_of(declared: Any, default: Any) -> Any:
    if is_unknown(declared) or isinstance(declared, ParamType):
        return declared
    if declared is None:
        if is_unknown(default):
            return ParamType()
        sample = default[0] if isinstance(default, (list, tuple)) and default else default
        declared = type(sample) if type(sample) in (int, float, bool) else str
    if isinstance(declared, tuple):
        return ParamType()
    return BOOL if declared is bool else _Called(declared)
