"""Turning values into plain data, for `model_dump` and for defaults in schemas."""

import dataclasses
from enum import Enum
from typing import Any

from _host import is_unknown, json_copy
from pydantic_core import PydanticSerializationError

from ._collect import model_fields
from ._unknowns import is_a, is_given, is_same, surely, unmodelled
from .functional_serializers import PlainSerializer
from .functional_validators import hooks_of

SCALARS = (str, int, float, bool, type(None))
# Modules whose values are written as their text.
TEXTUAL = ("pathlib", "decimal", "uuid", "ipaddress", "fractions", "zoneinfo")


def library_of(cls: type) -> str:
    """Telling library types by name saves importing each library."""
    return cls.__module__.split(".")[0]


class Serializer:
    def __init__(
        self,
        mode: str = "python",
        by_alias: bool | None = None,
        exclude_none: bool = False,
        exclude_unset: bool = False,
        exclude_defaults: bool = False,
    ) -> None:
        self.to_json = mode == "json"
        self.by_alias = by_alias
        self.exclude_none = exclude_none
        self.exclude_unset = exclude_unset
        self.exclude_defaults = exclude_defaults

    def dump(self, value: Any) -> Any:
        if is_unknown(value):
            return value
        kind = type(value)
        if kind is str or kind is bool or kind is int or value is None:
            return value
        if plain := json_copy(value):
            return plain
        if isinstance(value, dict):
            return {self._key(key): self.dump(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.dump(item) for item in value]
        if hasattr(kind, "__pydantic_model__"):
            return self._model(value)
        if dataclasses.is_dataclass(kind):
            return {
                field.name: self.dump(getattr(value, field.name))
                for field in dataclasses.fields(value)
            }
        return self._as_json(value) if self.to_json else value

    def _key(self, key: Any) -> Any:
        if is_unknown(key) or type(key) is str or not self.to_json:
            return key
        plain = self.dump(key)
        return str(plain).lower() if isinstance(plain, bool) else str(plain)

    def _as_json(self, value: Any) -> Any:
        if isinstance(value, Enum):
            return self.dump(value.value)
        if isinstance(value, float):
            return value if value - value == 0 else None
        if isinstance(value, SCALARS):
            return value
        if isinstance(value, (set, frozenset)) and len(value) > 1:
            return unmodelled("the order of a set")
        if isinstance(value, (tuple, set, frozenset)):
            return [self.dump(item) for item in value]
        if isinstance(value, bytes):
            return value.decode()
        library = library_of(type(value))
        if library in TEXTUAL or hasattr(value, "__pydantic_shape__"):
            return str(value)
        if library == "datetime":
            return (
                _duration(value)
                if hasattr(value, "total_seconds")
                else value.isoformat().replace("+00:00", "Z")
            )
        if library == "re":
            return value.pattern
        if library == "collections":
            return unmodelled(f"the JSON form of {type(value).__name__}")
        raise PydanticSerializationError(f"{type(value).__name__} has no JSON form")

    def _model(self, model: Any) -> Any:
        cls = type(model)
        hooks = hooks_of(cls)
        if any([hook.kind == "model_serializer" for hook in hooks]):
            return unmodelled("a model serializer")
        if cls.__pydantic_root_model__:
            return self.dump(model.root)
        by_alias = (
            cls.model_config.get("serialize_by_alias") if self.by_alias is None else self.by_alias
        )
        plain: dict[str, Any] = {}
        for name, field in model_fields(cls).items():
            value: Any = getattr(model, name, None)
            if field.exclude or self._is_left_out(model, name, value, field.default):
                continue
            if is_same(field.annotation, float) and is_a(value, int):
                value = float(value)
            key = (
                field.serialization_alias
                if by_alias and is_given(field.serialization_alias)
                else name
            )
            custom = any([hook.covers("field_serializer", name) for hook in hooks]) or any(
                [is_a(item, PlainSerializer) for item in field.metadata]
            )
            plain[key] = unmodelled("a field serializer") if custom else self.dump(value)
        for name in [
            *(model.model_extra or {}),
            *[hook.name for hook in hooks if hook.kind == "computed"],
        ]:
            value = getattr(model, name)
            if is_given(value) or not self.exclude_none:
                plain[name] = self.dump(value)
        return plain

    def _is_left_out(self, model: Any, name: str, value: Any, default: Any) -> bool:
        if self.exclude_none and not is_given(value):
            return True
        if self.exclude_unset and name not in model.model_fields_set:
            return True
        return self.exclude_defaults and surely(value == default)


def _duration(span: Any) -> Any:
    seconds = span.total_seconds()
    if seconds < 0 or seconds != int(seconds) or seconds >= 365 * 86400:
        return unmodelled("the JSON form of this duration")
    days, rest = divmod(int(seconds), 86400)
    parts = ((rest // 3600, "H"), (rest // 60 % 60, "M"), (rest % 60, "S"))
    clock = "".join([f"{count}{unit}" for count, unit in parts if count])
    if not days:
        return "PT" + (clock or "0S")
    return f"P{days}D" + ("T" + clock if clock else "")


def to_json(value: Any, by_alias: bool = True) -> Any:
    return Serializer("json", by_alias).dump(value)
