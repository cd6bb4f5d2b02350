import inspect
from typing import Annotated, Any, Final, NotRequired, Required, get_args, get_origin

import _host
import annotated_types
from _host import is_unknown
from pydantic_core import PydanticUndefined

from ._hints import split_annotated
from ._unknowns import is_a, is_given, is_same
from .aliases import AliasGenerator
from .errors import PydanticUserError
from .functional_validators import Hook, add_hook

BOUNDS: dict[str, Any] = {
    "gt": annotated_types.Gt,
    "ge": annotated_types.Ge,
    "lt": annotated_types.Lt,
    "le": annotated_types.Le,
    "multiple_of": annotated_types.MultipleOf,
    "min_length": annotated_types.MinLen,
    "max_length": annotated_types.MaxLen,
}
# Accepted by Field, but without effect on a schema or a default.
VALIDATION_ONLY = (
    "strict",
    "allow_inf_nan",
    "union_mode",
    "coerce_numbers_to_str",
    "fail_fast",
    "allow_mutation",
    "include",
)
# Over those in `Annotated`.
ASSIGNED_BOUNDS_WIN = _host.version("pydantic") < (2, 12)
OTHER_CONSTRAINTS = ("pattern", "max_digits", "decimal_places")
OLD_SPELLINGS = {"min_items": "min_length", "max_items": "max_length"}


class Constraints(annotated_types.BaseMetadata):
    def __init__(self, **constraints: Any) -> None:
        for name, value in constraints.items():
            setattr(self, name, value)


class FieldInfo:
    annotation: Any = None
    default: Any = PydanticUndefined
    default_factory: Any = None
    alias: Any = None
    alias_priority: Any = None
    validation_alias: Any = None
    serialization_alias: Any = None
    title: Any = None
    field_title_generator: Any = None
    description: Any = None
    examples: Any = None
    exclude: Any = None
    exclude_if: Any = None
    discriminator: Any = None
    deprecated: Any = None
    json_schema_extra: Any = None
    frozen: Any = None
    validate_default: Any = None
    repr: Any = True
    init: Any = None
    init_var: Any = None
    kw_only: Any = None

    def __init__(self, **options: Any) -> None:
        self.metadata: list[Any] = []
        self._attributes_set: dict[str, Any] = {}
        for name, value in options.items():
            if name in BOUNDS or name in OTHER_CONSTRAINTS:
                if is_given(value):
                    self.metadata.append(
                        BOUNDS[name](value) if name in BOUNDS else Constraints(**{name: value})
                    )
            elif not is_same(value, PydanticUndefined) and not is_same(value, ...):
                self._attributes_set[name] = value
                setattr(self, name, value)

    @staticmethod
    def from_annotation(annotation: Any) -> "FieldInfo":
        return FieldInfo.from_annotated_attribute(annotation, PydanticUndefined)

    @staticmethod
    def from_annotated_attribute(annotation: Any, default: Any) -> "FieldInfo":
        field = FieldInfo()
        field.annotation, metadata = _without_qualifiers(annotation)
        assigned = is_a(default, FieldInfo)
        if assigned:
            field.metadata.extend(default.metadata)
        for item in metadata:
            if is_a(item, FieldInfo):
                at = 0 if assigned and ASSIGNED_BOUNDS_WIN else len(field.metadata)
                field.metadata = [*field.metadata[:at], *item.metadata, *field.metadata[at:]]
                field._adopt(item)
            elif not is_unknown(item) and type(item).__name__ == "deprecated":
                field.deprecated = True
            else:
                field.metadata.append(item)
        if assigned:
            field._adopt(default)
        elif not is_same(default, PydanticUndefined) and not is_same(default, ...):
            field.default = default
        return field

    def _adopt(self, other: "FieldInfo") -> None:
        # A field taken from a finished model carries later changes to its attributes too.
        finished = is_given(other.annotation)
        for name, value in (vars(other) if finished else other._attributes_set).items():
            if name == "json_schema_extra" and is_a(self.json_schema_extra, dict):
                value = (
                    {**self.json_schema_extra, **value}
                    if is_a(value, dict)
                    else self.json_schema_extra
                )
            if name not in ("annotation", "metadata", "_attributes_set"):
                setattr(self, name, value)

    def _copy(self) -> "FieldInfo":
        field = FieldInfo()
        vars(field).update(vars(self))
        field.metadata = list(self.metadata)
        return field

    def _configure(self, name: str, config: dict[str, Any]) -> None:
        """Applies the title and alias generators of the class that holds the field."""
        make_title: Any = self.field_title_generator or config.get("field_title_generator")
        if is_given(make_title) and not is_given(self.title):
            self.title = make_title(name, self)
        generator: Any = config.get("alias_generator")
        if not is_given(generator):
            return
        if not is_a(generator, AliasGenerator):
            generator = AliasGenerator(generator)
        explicit = (
            is_given(self.alias)
            or is_given(self.validation_alias)
            or is_given(self.serialization_alias)
        )
        generated = self.alias_priority == 1 or not explicit
        if generated:
            self.alias_priority = 1
        for kind in ("alias", "validation_alias", "serialization_alias"):
            make_alias = getattr(generator, kind) or generator.alias
            if generated or not is_given(getattr(self, kind)):
                setattr(self, kind, make_alias(name) if is_given(make_alias) else None)

    def is_required(self) -> bool:
        return is_same(self.default, PydanticUndefined) and not is_given(self.default_factory)

    def get_default(self, *, call_default_factory: bool = False, validated_data: Any = None) -> Any:
        factory = self.default_factory
        if not is_given(factory):
            return self.default.copy() if is_a(self.default, (list, dict, set)) else self.default
        if not call_default_factory:
            return None
        return factory(validated_data) if _takes_data(factory) else factory()

    def rebuild_annotation(self) -> Any:
        return Annotated[(self.annotation, *self.metadata)] if self.metadata else self.annotation


def _takes_data(factory: Any) -> bool:
    if is_unknown(factory) or not inspect.isfunction(factory):
        return False
    parameters = list(inspect.signature(factory).parameters.values())
    if len(parameters) != 1 or parameters[0].kind != inspect.Parameter.POSITIONAL_OR_KEYWORD:
        return False
    return is_same(parameters[0].default, inspect.Parameter.empty)


def is_qualifier(origin: Any) -> bool:
    return (
        origin is Required
        or origin is NotRequired
        or origin is Final
        or getattr(origin, "_name", "") == "ReadOnly"
    )


def _without_qualifiers(annotation: Any) -> tuple[Any, list[Any]]:
    inner, metadata = split_annotated(annotation)
    origin = None if is_unknown(inner) else get_origin(inner)
    if origin is None or not is_qualifier(origin):
        return inner, metadata
    inner, nested = _without_qualifiers(get_args(inner)[0])
    return inner, nested + metadata


def Field(default: Any = PydanticUndefined, **options: Any) -> Any:
    known: dict[str, Any] = {"default": default}
    extra: dict[str, Any] = {}
    for name, value in options.items():
        if name in BOUNDS or name in OTHER_CONSTRAINTS or name in FieldInfo.__annotations__:
            known[name] = value
        elif name in OLD_SPELLINGS:
            known.setdefault(OLD_SPELLINGS[name], value)
        elif name in ("regex", "const", "unique_items"):
            if is_given(value):
                raise PydanticUserError(f"Field no longer takes `{name}`")
        elif name not in VALIDATION_ONLY:
            extra[name] = value
    if extra and not known.get("json_schema_extra"):
        known["json_schema_extra"] = extra
    if is_given(known.get("alias")):
        for kind in ("validation_alias", "serialization_alias"):
            if not is_given(known.get(kind)):
                known[kind] = known["alias"]
    return FieldInfo(**known)


class PrivateAttr:
    def __init__(
        self, default: Any = PydanticUndefined, *, default_factory: Any = None, init: bool = False
    ) -> None:
        self.field = FieldInfo(default=default, default_factory=default_factory)

    def __set_name__(self, owner: type, name: str) -> None:
        delattr(owner, name)
        add_hook(owner, Hook("private", self.field, name=name))


def computed_field(
    method: Any = None, /, *, return_type: Any = PydanticUndefined, **options: Any
) -> Any:
    def declare(method: Any) -> Hook:
        getter = property(method) if inspect.isfunction(method) else method
        return Hook("computed", getter, field=Field(**options), return_type=return_type)

    return declare if method is None else declare(method)
