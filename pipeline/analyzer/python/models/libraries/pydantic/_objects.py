"""JSON schemas of things with fields: models, dataclasses, typed dictionaries, named tuples \
and parameters."""

import dataclasses
import inspect
from enum import Enum
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin, is_typeddict

import _host
from _host import is_unknown
from pydantic_core import PydanticOmit, PydanticUndefined

from ._collect import all_hints, dataclass_fields, has_unknown_base, model_fields, typed_dict_fields
from ._hints import EMPTY, FunctionHints, alternatives, display, substitute
from ._serialization import to_json
from ._shapes import VERSION, Shape, describe, unknown_shape
from ._unknowns import is_a, is_given, is_same, surely, unmodelled
from .aliases import alias_paths
from .errors import PydanticUserError
from .fields import FieldInfo
from .functional_serializers import serializer_of
from .functional_validators import Hook, Validator, hooks_of

if TYPE_CHECKING:
    from ._schema import SchemaBuilder

__all__ = [
    "discriminator_mapping",
    "has_unknown_base",
    "named_tuple_schema",
    "object_shape",
    "parameters_schema",
]

SHOWS_DATACLASS_DOCSTRINGS = VERSION >= (2, 13)


def name_of(cls: Any) -> Any:
    return vars(cls).get("__pydantic_name__", cls.__name__)


def object_shape(builder: "SchemaBuilder", cls: Any, arguments: tuple[Any, ...]) -> Shape:
    name = name_of(cls)
    if arguments:
        name = name + "[" + ", ".join([display(argument) for argument in arguments]) + "]"
    generic = vars(cls).get("__pydantic_generic__")

    def build() -> Any:
        return builder.customised(cls, lambda: class_schema(builder, cls, arguments))

    shape = builder.named(generic[0] if generic else cls, name, build)
    shape.source = cls
    shape.takes_none = getattr(cls, "__pydantic_root_model__", False) and _root_takes_none(cls)
    return shape


def _root_takes_none(cls: type) -> bool:
    members = alternatives(model_fields(cls)["root"].annotation)
    return any([is_same(member, type(None)) or is_same(member, Any) for member in members])


def class_schema(builder: "SchemaBuilder", cls: Any, arguments: tuple[Any, ...] = ()) -> Any:
    is_model = hasattr(cls, "__pydantic_model__")
    own_config = cls.model_config if is_model else getattr(cls, "__pydantic_config__", None)
    outer = builder.config, builder.owner, builder.by_alias, builder.mode
    builder.owner = cls
    if own_config is not None:
        builder.config = own_config
        builder.mode = own_config.get("json_schema_mode_override") or builder.mode
    if builder.aliases_by_config and not is_typeddict(cls):
        builder.by_alias = builder.config.get("serialize_by_alias", False)
    try:
        schema = _members_schema(builder, cls, arguments)
        inherits_extra = VERSION >= ((2, 12) if is_typeddict(cls) else (2, 14))
        own_config = own_config or {}
        extra = (builder.config if inherits_extra else own_config).get("extra")
        return _with_class_details(schema, cls, own_config, extra)
    finally:
        builder.config, builder.owner, builder.by_alias, builder.mode = outer


def _fields_of(cls: Any, config: dict[str, Any]) -> tuple[dict[str, FieldInfo], list[str]]:
    if is_typeddict(cls):
        return typed_dict_fields(cls, config)
    fields = (
        model_fields(cls) if hasattr(cls, "__pydantic_model__") else dataclass_fields(cls, config)
    )
    return fields, [name for name, field in fields.items() if field.is_required()]


def _members_schema(builder: "SchemaBuilder", cls: Any, arguments: tuple[Any, ...]) -> Any:
    hooks = hooks_of(cls)
    serializing = builder.mode == "serialization"
    for hook in hooks:
        if serializing and hook.kind == "model_serializer":
            shape = builder.serialized(Shape("any", {}), serializer_of(hook))
            if shape.kind != "any":
                return unmodelled("the schema of a model serializer")
    fields, required = _fields_of(cls, builder.config)
    if getattr(cls, "__pydantic_root_model__", False):
        schema = _field_schema(
            builder, fields["root"], _field_shape(builder, "root", fields["root"], hooks)
        )
        return {**schema, "description": inspect.cleandoc(cls.__doc__)} if cls.__doc__ else schema
    if serializing and builder.config.get("json_schema_serialization_defaults_required"):
        required = list(fields)
    replacements = dict(zip(getattr(cls, "__parameters__", ()), arguments, strict=False))
    properties: dict[str, Any] = {}
    required_keys = []
    for name, field in [
        *fields.items(),
        *(_computed_fields(hooks, builder.config) if serializing else []),
    ]:
        if serializing and field.exclude:
            continue
        if replacements:
            field.annotation = substitute(field.annotation, replacements)
        key = _key(builder, name, field)
        try:
            shape = _field_shape(builder, name, field, hooks)
        except PydanticOmit:
            builder.definitions.has_strays = True
            continue
        properties[key] = _without_repeats(
            builder, _titled(builder, _field_schema(builder, field, shape), shape, key)
        )
        if (name in required or name not in fields) and not (serializing and field.exclude_if):
            required_keys.append(key)
    schema = {"type": "object", "properties": properties}
    if required_keys:
        schema["required"] = required_keys
    if builder.config.get("extra") == "allow":
        extras = get_args(all_hints(cls).get("__pydantic_extra__"))
        if extras and not is_same(extras[1], Any):
            schema["additionalProperties"] = builder.shape(extras[1]).render()
    return schema


def _computed_fields(hooks: list[Hook], config: dict[str, Any]) -> list[tuple[str, FieldInfo]]:
    fields = []
    for hook in hooks:
        if hook.kind == "computed":
            getter = getattr(hook.member, "fget", None) or hook.member.func
            field = hook.details["field"]._copy()
            field.annotation = hook.details["return_type"]
            if is_same(field.annotation, PydanticUndefined):
                field.annotation = FunctionHints(getter).returns
            if not is_given(field.description) and getter.__doc__:
                field.description = inspect.cleandoc(getter.__doc__)
            field.json_schema_extra = {"readOnly": True, **(field.json_schema_extra or {})}
            field._configure(hook.name, config)
            fields.append((hook.name, field))
    return fields


def _key(builder: "SchemaBuilder", name: str, field: FieldInfo) -> Any:
    if not builder.by_alias:
        return name
    if builder.mode == "serialization":
        return field.serialization_alias if is_given(field.serialization_alias) else name
    for path in alias_paths(field.validation_alias):
        if len(path) == 1:
            return path[0]
    return name


def _field_shape(builder: "SchemaBuilder", name: str, field: FieldInfo, hooks: list[Hook]) -> Shape:
    metadata = field.metadata
    for hook in hooks:
        if hook.covers("field_validator", name):
            validator = Validator(
                None, hook.details.get("json_schema_input_type", PydanticUndefined)
            )
            validator.mode = hook.mode
            metadata = [*metadata, validator]
    shape = _forgiven(builder, field.annotation, metadata, field.discriminator)
    serializers = [hook for hook in hooks if hook.covers("field_serializer", name)]
    if not serializers:
        return shape
    serialized = builder.serialized(shape, serializer_of(serializers[-1]))
    if serialized is not shape:
        # The serializer stands outside the default, which therefore does not show.
        serialized.kind = "serialized field"
    return serialized


def _forgiven(
    builder: "SchemaBuilder", annotation: Any, metadata: list[Any], discriminator: Any = None
) -> Shape:
    try:
        return builder.annotated(annotation, metadata, discriminator)
    except PydanticUserError as error:
        if not builder.forgiving:
            raise
        return unknown_shape(_host.unknown("unsupported_type", str(error)))


def _field_schema(builder: "SchemaBuilder", field: FieldInfo, shape: Shape) -> Any:
    schema = (
        shape.render() if shape.kind == "serialized field" else builder.with_default(shape, field)
    )
    return describe(schema, field)


def _titled(builder: "SchemaBuilder", schema: Any, shape: Shape, key: Any) -> Any:
    if not is_unknown(schema) and "title" not in schema and shape.titled:
        if is_unknown(builder.field_titles):
            schema["title"] = builder.field_titles
        elif builder.field_titles:
            schema["title"] = title_from_name(key)
    return schema


def title_from_name(name: str) -> str:
    title = name.title().replace("_", " ")
    return title.strip() if VERSION >= (2, 10) else title


def _without_repeats(builder: "SchemaBuilder", schema: Any) -> Any:
    """Drops what a reference only repeats from its definition."""
    if is_unknown(schema) or "$ref" not in schema or len(schema) == 1:
        return schema
    entry = builder.definitions.target(schema)
    if VERSION >= (2, 9) and entry is not None and is_a(entry.schema, dict):
        defined = entry.schema
        schema = {
            key: value
            for key, value in schema.items()
            if key not in defined or not surely(defined[key] == value)
        }
    return _old_style_reference(schema)


def _old_style_reference(schema: Any) -> Any:
    if VERSION >= (2, 9) or is_unknown(schema) or "$ref" not in schema or len(schema) == 1:
        return schema
    return {"allOf": [{"$ref": schema.pop("$ref")}], **schema}


def _with_class_details(schema: Any, cls: Any, config: dict[str, Any], extra: Any) -> Any:
    if is_unknown(schema):
        return schema
    if is_given(config.get("title")):
        schema.setdefault("title", config["title"])
    elif is_given(config.get("model_title_generator")):
        schema.setdefault("title", config["model_title_generator"](cls))
    schema.setdefault("title", name_of(cls))
    doc = cls.__doc__
    if is_unknown(doc) and getattr(vars(cls).get("__dataclass_params__"), "_generates_doc", False):
        doc = None
    if dataclasses.is_dataclass(cls) and is_a(doc, str):
        shown = SHOWS_DATACLASS_DOCSTRINGS or hasattr(cls, "__pydantic_dataclass__")
        doc = doc if shown and not doc.startswith(name_of(cls) + "(") else None
    if is_unknown(doc) or doc:
        schema.setdefault("description", inspect.cleandoc(doc))
    if is_unknown(extra) or extra in ("allow", "forbid"):
        schema.setdefault("additionalProperties", extra == "allow")
    addition: Any = config.get("json_schema_extra")
    if is_unknown(addition):
        return addition
    if isinstance(addition, dict):
        schema.update(to_json(addition))
    elif addition is not None:
        addition = getattr(addition, "__func__", addition)
        addition(*[schema, cls][: len(inspect.signature(addition).parameters)])
    if "__deprecated__" in vars(cls):
        schema["deprecated"] = True
    return schema


def named_tuple_schema(builder: "SchemaBuilder", cls: Any) -> Any:
    hints = all_hints(cls)
    items = []
    for name in cls._fields:
        field = FieldInfo.from_annotated_attribute(
            hints.get(name, Any), cls._field_defaults.get(name, PydanticUndefined)
        )
        items.append(_parameter_schema(builder, name, field))
    schema = {"type": "array", "prefixItems": items, "maxItems": len(items)}
    needed = len(items) - len(cls._field_defaults)
    return {**schema, "minItems": needed} if needed else schema


def _parameter_schema(builder: "SchemaBuilder", key: Any, field: FieldInfo) -> Any:
    shape = _forgiven(builder, field.annotation, [*field.metadata, _without_constraints(field)])
    schema = _titled(builder, builder.with_default(shape, field), shape, key)
    if VERSION < (2, 12) and not is_unknown(schema):
        schema["title"] = title_from_name(key)
    return _old_style_reference(schema)


def _without_constraints(field: FieldInfo) -> FieldInfo:
    bare = field._copy()
    bare.metadata = []
    return bare


def parameters_schema(
    builder: "SchemaBuilder", parameters: dict[str, tuple[Any, Any]]
) -> dict[str, Any]:
    """The schema of a call, from each parameter's annotation and default."""
    properties: dict[str, Any] = {}
    required = []
    for name, (annotation, default) in parameters.items():
        field = FieldInfo.from_annotated_attribute(
            Any if is_same(annotation, EMPTY) else annotation,
            PydanticUndefined if is_same(default, EMPTY) else default,
        )
        field._configure(name, builder.config)
        key = field.validation_alias if is_a(field.validation_alias, str) else name
        properties[key] = _parameter_schema(builder, key, field)
        if field.is_required():
            required.append(key)
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    return {**schema, "required": required} if required else schema


def discriminator_mapping(builder: "SchemaBuilder", choices: list[Shape], name: str) -> Any:
    mapping: dict[str, Any] = {}
    key: Any = name
    for choice in choices:
        if choice.source is None or is_unknown(choice.schema) or "$ref" not in choice.schema:
            return unmodelled("this discriminator")
        field = _fields_of(choice.source, builder.config)[0].get(name)
        if field is None or is_unknown(field.annotation):
            return unmodelled("this discriminator")
        key = _key(builder, name, field)
        for member in alternatives(field.annotation):
            for value in get_args(member) if get_origin(member) is Literal else ():
                plain = value.value if isinstance(value, Enum) else value
                mapping[str(plain).lower() if isinstance(plain, bool) else str(plain)] = (
                    choice.schema["$ref"]
                )
    return {"propertyName": key, "mapping": mapping}
