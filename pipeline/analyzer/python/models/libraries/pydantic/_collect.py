"""The fields of models, dataclasses and typed dictionaries."""

import dataclasses
import inspect
from typing import Any, ClassVar, Final, NotRequired, Required, get_args, get_origin

import _host
from _host import is_unknown
from pydantic_core import PydanticUndefined

from ._hints import own_hints, split_annotated, substitute
from ._unknowns import is_a, is_given, is_same
from .fields import Field, FieldInfo, is_qualifier


def has_unknown_base(cls: type) -> bool:
    return any([is_unknown(base) for base in cls.__mro__])


def model_fields(cls: Any) -> dict[str, FieldInfo]:
    """Worked out on first use, when forward references can be resolved."""
    fields: dict[str, FieldInfo] = _host.remembered(cls, "fields", _collect_model_fields)
    return fields


def _collect_model_fields(cls: Any) -> dict[str, FieldInfo]:
    bases = [base for base in cls.__mro__ if not is_unknown(base)]
    declared_in = {
        name: base for base in reversed(bases) for name in vars(base).get("__annotations__", {})
    }
    inherited: dict[str, FieldInfo] = {}
    for base in reversed(cls.__bases__):
        if not is_unknown(base) and hasattr(base, "__pydantic_model__"):
            inherited.update(model_fields(base))
    generic = vars(cls).get("__pydantic_generic__")
    arguments = dict(zip(generic[0].__parameters__, generic[1], strict=False)) if generic else {}
    hints = {cls: own_hints(cls)}
    fields: dict[str, FieldInfo] = {}
    for name, base in declared_in.items():
        if name.startswith("_") or name == "model_config":
            continue
        if base is not cls and name in inherited:
            field = inherited[name]._copy()
            field.annotation = substitute(field.annotation, arguments)
        else:
            if base not in hints:
                hints[base] = own_hints(base)
            default = _assigned_value(name, base, bases)
            if _is_class_variable(hints[base][name], default):
                continue
            field = FieldInfo.from_annotated_attribute(hints[base][name], default)
        field._configure(name, cls.model_config)
        fields[name] = field
    _describe_from_docstrings(fields, cls, cls.model_config)
    return fields


def _assigned_value(name: str, owner: type, bases: list[type]) -> Any:
    """A model hides its fields' defaults from subclasses; a plain mixin does not."""
    for base in bases:
        if name in vars(base) and (base is owner or not hasattr(base, "__pydantic_model__")):
            return vars(base)[name]
    return PydanticUndefined


def _is_class_variable(annotation: Any, default: Any) -> bool:
    inner = split_annotated(annotation)[0]
    if is_unknown(inner):
        return False
    qualifier = get_origin(inner) or inner
    return qualifier is ClassVar or qualifier is Final and not is_same(default, PydanticUndefined)


def _describe_from_docstrings(
    fields: dict[str, FieldInfo], cls: type, config: dict[str, Any]
) -> None:
    if config.get("use_attribute_docstrings"):
        for name, text in _host.attribute_docstrings(cls).items():
            if name in fields and not is_given(fields[name].description):
                fields[name].description = inspect.cleandoc(text)


def all_hints(cls: type) -> dict[str, Any]:
    bases = [base for base in reversed(cls.__mro__) if not is_unknown(base)]
    return {name: hint for base in bases for name, hint in own_hints(base).items()}


def dataclass_fields(cls: Any, config: dict[str, Any]) -> dict[str, FieldInfo]:
    hints = all_hints(cls)
    declared = dataclasses.fields(cls)
    fields: dict[str, FieldInfo] = {}
    for keyword_only in (False, True):
        for item in declared:
            if (item.kw_only is True) != keyword_only:
                continue
            default: Any = item.metadata.get("pydantic_field", item.default)
            if not is_a(default, FieldInfo):
                options = {
                    key: value for key, value in item.metadata.items() if _is_field_option(key)
                }
                if not is_same(item.default_factory, dataclasses.MISSING):
                    options["default_factory"] = item.default_factory
                default = Field(
                    PydanticUndefined if is_same(default, dataclasses.MISSING) else default,
                    **options,
                )
            fields[item.name] = FieldInfo.from_annotated_attribute(hints[item.name], default)
            fields[item.name]._configure(item.name, config)
    _describe_from_docstrings(fields, cls, config)
    return fields


def _is_field_option(name: str) -> bool:
    constraints = ("gt", "ge", "lt", "le", "multiple_of", "min_length", "max_length", "pattern")
    return name in constraints or name in FieldInfo.__annotations__


def typed_dict_fields(cls: Any, config: dict[str, Any]) -> tuple[dict[str, FieldInfo], list[str]]:
    """The fields, and the names of those that must be present."""
    fields: dict[str, FieldInfo] = {}
    required: list[str] = []
    for name, annotation in all_hints(cls).items():
        fields[name] = FieldInfo.from_annotation(annotation)
        fields[name]._configure(name, config)
        if (
            _must_be_present(annotation, name in cls.__required_keys__)
            and fields[name].is_required()
        ):
            required.append(name)
    _describe_from_docstrings(fields, cls, config)
    return fields, required


def _must_be_present(annotation: Any, by_totality: bool) -> bool:
    inner = split_annotated(annotation)[0]
    origin: Any = None if is_unknown(inner) else get_origin(inner)
    if origin is Required or origin is NotRequired:
        return origin is Required
    return (
        _must_be_present(get_args(inner)[0], by_totality) if is_qualifier(origin) else by_totality
    )
