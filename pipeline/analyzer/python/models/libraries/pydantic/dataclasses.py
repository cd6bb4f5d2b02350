import dataclasses
from typing import Any

from ._unknowns import is_a
from .fields import FieldInfo


def dataclass(cls: Any = None, /, *, config: dict[str, Any] | None = None, **options: Any) -> Any:
    def decorate(cls: Any) -> Any:
        # The standard decorator must not take a Field for the value of an instance.
        for name, value in list(vars(cls).items()):
            if is_a(value, FieldInfo):
                setattr(cls, name, _as_standard_field(value))
        cls.__pydantic_dataclass__ = True
        if config is not None:
            cls.__pydantic_config__ = config
        wanted = ("init", "repr", "eq", "order", "frozen", "kw_only")
        return dataclasses.dataclass(
            cls, **{name: value for name, value in options.items() if name in wanted}
        )

    return decorate if cls is None else decorate(cls)


def _as_standard_field(field: FieldInfo) -> Any:
    metadata = {"pydantic_field": field}
    if field.is_required():
        return dataclasses.field(metadata=metadata)
    return dataclasses.field(
        default_factory=lambda: field.get_default(call_default_factory=True), metadata=metadata
    )
