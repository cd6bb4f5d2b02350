"""JSON schemas of type annotations."""

import dataclasses
import inspect
from collections.abc import Callable
from enum import Enum
from typing import (
    Annotated,
    Any,
    ForwardRef,
    Literal,
    LiteralString,
    Self,
    TypeVar,
    get_args,
    get_origin,
    is_typeddict,
)

import _host
from _host import is_unknown
from annotated_types import BaseMetadata, Predicate
from pydantic_core import PydanticOmit, PydanticSerializationError, PydanticUndefined

from . import _objects
from ._definitions import Definitions
from ._hints import EMPTY, FunctionHints, NoneType, is_union, module_names, resolve, split_annotated
from ._serialization import library_of, to_json
from ._shapes import (
    VERSION,
    Shape,
    any_of,
    constrain,
    describe,
    distinct,
    enumeration,
    nullable,
    unknown_shape,
)
from ._standard_types import BUILTIN, builtin_shape, library_shape
from ._unknowns import is_a, is_given, is_same, unmodelled
from .errors import PydanticInvalidForJsonSchema, PydanticSchemaGenerationError, PydanticUserError
from .fields import FieldInfo
from .functional_serializers import PlainSerializer
from .functional_validators import Validator

LISTS = {
    "list": "list",
    "MutableSequence": "list",
    "Sequence": "sequence",
    "deque": "array",
    "Iterable": "array",
    "Generator": "array",
}
SETS = ("set", "frozenset", "Set", "MutableSet")
MAPPINGS = ("dict", "Mapping", "MutableMapping", "OrderedDict", "defaultdict", "Counter")


class SchemaHandler:
    """What `__get_pydantic_json_schema__` is handed."""

    def __init__(self, builder: "SchemaBuilder", build: Callable[[], Any]) -> None:
        self.mode = builder.mode
        self._definitions = builder.definitions
        self._build = build
        self.core_schema = unmodelled("a core schema")

    def __call__(self, core_schema: Any) -> Any:
        return self._build()

    def resolve_ref_schema(self, schema: Any) -> Any:
        entry = self._definitions.target(schema)
        return schema if entry is None else entry.schema


class SchemaBuilder:
    """Builds one document. The class attributes are what the SDKs change in their own \
generators."""

    field_titles = True
    # A default of None is shown only where None is a valid value.
    checks_null_defaults = False
    # Models follow their own `serialize_by_alias`.
    aliases_by_config = False
    # What pydantic would only warn about is an error.
    strict = False
    # A field that has no schema is unknown rather than an error.
    forgiving = False

    def __init__(
        self,
        mode: str = "validation",
        by_alias: bool = True,
        ref_template: str = "#/$defs/{model}",
        config: dict[str, Any] | None = None,
    ) -> None:
        self.mode = mode
        self.by_alias = by_alias
        self.config = config or {}
        self.owner: Any = None
        self.definitions = Definitions(ref_template)

    def document(self, annotation: Any) -> Any:
        return self.finish(lambda: self.shape(annotation).render())

    def finish(self, build: Callable[[], Any]) -> Any:
        root = build()
        clashes = self.definitions.clashes()
        if clashes:
            self.definitions = Definitions(self.definitions.template, clashes)
            root = build()
            if self.definitions.clashes():
                return unmodelled("telling apart classes of one qualified name")
        return self.definitions.attach(root)

    def shape(self, annotation: Any) -> Shape:
        if is_unknown(annotation):
            self.definitions.doubts.append(annotation)
            return unknown_shape(annotation)
        if annotation is Any:
            return Shape("any", {}, takes_none=True)
        origin = get_origin(annotation)
        if origin is None:
            return self._bare(annotation)
        members = get_args(annotation)
        if origin is Annotated:
            return self._nested_annotated(annotation)
        if origin is Literal:
            return self._literal(members)
        if is_union(annotation):
            return self._union(members)
        if is_a(origin, type):
            return self._class(origin, members, annotation)
        return unknown_shape(unmodelled("this generic type"))

    def _bare(self, annotation: Any) -> Shape:
        if annotation is None:
            return builtin_shape(NoneType)
        if isinstance(annotation, type):
            return self._class(annotation, (), annotation)
        if isinstance(annotation, (str, ForwardRef)):
            names = {self.owner.__name__: self.owner} if self.owner else {}
            return self.shape(resolve(annotation, module_names(self.owner), names))
        if isinstance(annotation, TypeVar):
            if annotation.__constraints__:
                return self._union(annotation.__constraints__)
            return self.shape(Any if annotation.__bound__ is None else annotation.__bound__)
        if annotation is Self and self.owner:
            return self.shape(self.owner)
        if annotation is LiteralString:
            return self.shape(str)
        if hasattr(annotation, "__supertype__"):
            return self.shape(annotation.__supertype__)
        if hasattr(annotation, "__value__"):
            return self.named(
                annotation, annotation.__name__, lambda: self.shape(annotation.__value__).render()
            )
        if annotation is any or annotation is callable:
            return unknown_shape(unmodelled("a function used as a type"))
        return unknown_shape(unmodelled("this kind of annotation"))

    def named(self, origin: Any, name: Any, build: Callable[[], Any]) -> Shape:
        shape = Shape("reference", self.definitions.reference(origin, name, build), titled=False)
        shape.source = origin
        return shape

    def _class(self, cls: Any, members: tuple[Any, ...], annotation: Any) -> Shape:
        if cls in BUILTIN:
            shape = builtin_shape(cls)
            if cls is str and self.config and VERSION >= (2, 14):
                shape = constrain(
                    shape, "min_length", self.config.get("str_min_length") or None, self.mode
                )
                shape = constrain(shape, "max_length", self.config.get("str_max_length"), self.mode)
            return shape
        if library_of(cls) in ("builtins", "collections", "typing"):
            return self._container(cls, members, annotation)
        if _objects.has_unknown_base(cls):
            return self.shape(
                _host.unknown("unknown_base", f"a base class of {cls.__name__} is not known")
            )
        if hasattr(cls, "__pydantic_model__") or dataclasses.is_dataclass(cls) or is_typeddict(cls):
            return _objects.object_shape(self, cls, members)
        if issubclass(cls, Enum):
            return self.named(
                cls, cls.__name__, lambda: self.customised(cls, lambda: self._enum(cls))
            )
        if hasattr(cls, "__get_pydantic_core_schema__"):
            return Shape("function", self.customised(cls, dict), takes_none=True)
        if hasattr(cls, "__pydantic_shape__"):
            kind, schema = cls.__pydantic_shape__
            return Shape(kind, dict(schema))
        if issubclass(cls, tuple) and hasattr(cls, "_fields"):
            return self.named(cls, cls.__name__, lambda: _objects.named_tuple_schema(self, cls))
        return library_shape(cls, self.mode) or self._arbitrary(cls)

    def _arbitrary(self, cls: Any) -> Shape:
        if library_of(cls) == "fractions":
            return unknown_shape(unmodelled("the schema of a fraction"))
        if self.config.get("arbitrary_types_allowed"):
            raise PydanticInvalidForJsonSchema(f"{cls.__name__} has no JSON schema")
        raise PydanticSchemaGenerationError(f"pydantic does not support {cls.__name__}")

    def customised(self, cls: Any, build: Callable[[], Any]) -> Any:
        """The schema of a class, after its own hooks."""
        if hasattr(cls, "__get_pydantic_core_schema__"):
            core_hook = unmodelled(f"{cls.__name__}.__get_pydantic_core_schema__")

            def build() -> Any:
                return core_hook

        if not hasattr(cls, "__get_pydantic_json_schema__"):
            return build()
        return self._hooked(cls, build)

    def _hooked(self, owner: Any, build: Callable[[], Any]) -> Any:
        self.definitions.has_strays = True
        handler = SchemaHandler(self, build)
        return owner.__get_pydantic_json_schema__(handler.core_schema, handler)

    def _enum(self, cls: Any) -> Any:
        values = [to_json(member.value) for member in cls.__members__.values()]
        schema = {"title": cls.__name__, "enum": values}
        if VERSION < (2, 10) and len(values) == 1:
            schema["const"] = values[0]
        if cls.__doc__ and cls.__doc__ != "An enumeration.":
            schema["description"] = inspect.cleandoc(cls.__doc__)
        return enumeration(values, schema)

    def _literal(self, members: tuple[Any, ...]) -> Shape:
        values = [to_json(member) for member in members]
        if len(values) == 1 and is_unknown(values[0]):
            # It may stand for a tuple of any length.
            return unknown_shape(values[0])
        schema: dict[str, Any] = {"const": values[0]} if len(values) == 1 else {"enum": values}
        if VERSION < (2, 10):
            schema["enum"] = values
        return Shape(
            "literal",
            enumeration(values, schema),
            takes_none=any([is_same(v, None) for v in values]),
        )

    def _container(self, cls: Any, members: tuple[Any, ...], annotation: Any) -> Shape:
        name = cls.__name__
        if name in LISTS or name in SETS:
            schema = {"type": "array", "items": self.shape(members[0]).render() if members else {}}
            return (
                Shape("array", {**schema, "uniqueItems": True})
                if name in SETS
                else Shape(LISTS[name], schema)
            )
        if name in MAPPINGS:
            key, value = (
                (*members, int if name == "Counter" else Any, Any)[:2] if members else (Any, Any)
            )
            return Shape(
                "object", self._mapping(self.shape(key).render(), self.shape(value).render())
            )
        if cls is tuple:
            if len(members) == 2 and is_same(members[1], ...) or not members:
                return Shape(
                    "array",
                    {"type": "array", "items": self.shape(members[0] if members else Any).render()},
                )
            items = [self.shape(member).render() for member in members]
            return Shape(
                "array",
                {
                    "type": "array",
                    "prefixItems": items,
                    "minItems": len(items),
                    "maxItems": len(items),
                },
            )
        if name == "Callable":
            raise PydanticInvalidForJsonSchema("a callable has no JSON schema")
        if cls is type or name == "Hashable":
            return unknown_shape(unmodelled(f"the schema of {name}"))
        return library_shape(cls, self.mode) or self._arbitrary(cls)

    def _mapping(self, keys: Any, values: Any) -> Any:
        if is_unknown(keys):
            return keys
        schema: dict[str, Any] = {"type": "object"}
        if not is_unknown(values):
            values.pop("title", None)
        keys.pop("title", None)
        if "pattern" in keys:
            schema["patternProperties"] = {keys.pop("pattern"): values}
        elif is_unknown(values) or values:
            schema["additionalProperties"] = values
        elif VERSION >= (2, 11):
            schema["additionalProperties"] = True
        if VERSION < (2, 10):
            self.definitions.has_strays = True
        elif "$ref" in keys or keys.get("type") == "string" and len(keys) > 1:
            schema["propertyNames"] = {
                word: value for word, value in keys.items() if word != "type"
            }
        return schema

    def _union(self, members: tuple[Any, ...]) -> Shape:
        present = [member for member in members if not is_same(member, NoneType)]
        if len(present) == 1:
            shape = self.shape(present[0])
        else:
            choices = []
            for member in present:
                try:
                    choices.append(self.shape(member))
                except PydanticOmit:
                    self.definitions.has_strays = True
                except PydanticInvalidForJsonSchema:
                    if self.strict:
                        raise
                    self.definitions.has_strays = True
            shape = Shape("union", any_of([choice.render() for choice in choices]))
            shape.takes_none = any([choice.takes_none for choice in choices])
            shape.choices = choices
        return shape if len(present) == len(members) else nullable(shape)

    def _nested_annotated(self, annotation: Any) -> Shape:
        inner, metadata = split_annotated(annotation)
        shape = self.annotated(inner, metadata)
        for item in metadata:
            if is_a(item, FieldInfo) and not item.is_required():
                shape = shape.rewrapped("default", self.with_default(shape, item))
        return shape

    def annotated(self, annotation: Any, metadata: list[Any], discriminator: Any = None) -> Shape:
        if not metadata and discriminator is None:
            return self.shape(annotation)
        unknown = [item for item in metadata if is_unknown(item)]
        if unknown:
            return unknown_shape(unknown[0])
        hooks = [item for item in metadata if hasattr(item, "__get_pydantic_json_schema__")]
        failure: Exception | None = None
        try:
            shape = self._apply_all(annotation, metadata, discriminator)
        except PydanticInvalidForJsonSchema as error:
            if not hooks:
                raise
            failure, shape = error, Shape("function", {})
        if not hooks:
            return shape

        def through(count: int) -> Any:
            if count:
                return self._hooked(hooks[count - 1], lambda: through(count - 1))
            if failure is not None:
                raise failure
            return shape.render()

        return shape.rewrapped("function", through(len(hooks)))

    def _apply_all(self, annotation: Any, metadata: list[Any], discriminator: Any) -> Shape:
        try:
            shape = self.shape(annotation)
        except PydanticUserError:
            # Such a validator takes the type's place, so the type need not be one that pydantic
            # knows.
            if not any([is_a(item, Validator) and item.mode == "plain" for item in metadata]):
                raise
            shape = Shape("any", {})
        if is_given(discriminator):
            shape = self._discriminated(shape, discriminator)
        for item in metadata:
            shape = self._apply(shape, item)
        return shape

    def _apply(self, shape: Shape, item: Any) -> Shape:
        if isinstance(item, BaseMetadata):
            for name, value in item.constraints().items():
                shape = constrain(shape, name, value, self.mode)
        elif isinstance(item, FieldInfo):
            for constraint in item.metadata:
                shape = self._apply(shape, constraint)
            if is_given(item.discriminator):
                shape = self._discriminated(shape, item.discriminator)
            if shape.inner is not None and is_given(item.json_schema_extra):
                shape = shape.rewrapped("function", shape.render())
            shape.schema = describe(shape.schema, item)
        elif isinstance(item, Validator):
            return self._validated(shape, item)
        elif isinstance(item, Predicate):
            return shape.rewrapped("function", shape.render())
        elif isinstance(item, PlainSerializer):
            return self.serialized(shape, item)
        elif hasattr(item, "__pydantic_discriminator__"):
            return self._discriminated(shape, item)
        elif hasattr(item, "__get_pydantic_core_schema__"):
            return unknown_shape(unmodelled("metadata with __get_pydantic_core_schema__"))
        return shape

    def _validated(self, shape: Shape, validator: Validator) -> Shape:
        wrapped = shape.rewrapped("function", shape.render())
        wrapped.takes_none = shape.takes_none or validator.mode != "after"
        if validator.mode == "plain":
            wrapped.titled = True
        if self.mode == "validation":
            input_type = validator.json_schema_input_type
            if not is_same(input_type, PydanticUndefined) or validator.mode == "plain":
                self.definitions.has_strays = True
                wrapped.schema = self.shape(
                    Any if is_same(input_type, PydanticUndefined) else input_type
                ).render()
        return wrapped

    def serialized(self, shape: Shape, serializer: PlainSerializer) -> Shape:
        if self.mode == "validation":
            return shape
        returns = serializer.return_type
        if is_same(returns, PydanticUndefined):
            if is_unknown(serializer.func):
                return unknown_shape(serializer.func)
            returns = (
                FunctionHints(serializer.func).returns
                if inspect.isfunction(serializer.func)
                else EMPTY
            )
        if is_same(returns, EMPTY):
            return shape
        self.definitions.has_strays = True
        schema = self.shape(returns).render()
        if shape.kind == "nullable" and serializer.when_used.endswith("unless-none"):
            schema = any_of([{"type": "null"}, schema])
        return shape.rewrapped("serialized", schema)

    def _discriminated(self, shape: Shape, discriminator: Any) -> Shape:
        if shape.inner is not None:
            shape.inner = self._discriminated(shape.inner, discriminator)
            shape.titled = True
            return shape
        key = getattr(discriminator, "discriminator", discriminator)
        choices = shape.choices or [shape]
        if is_unknown(key) or any(
            [choice.kind in ("unknown", "union", "tagged") for choice in choices]
        ):
            return unknown_shape(unmodelled("this discriminated union"))
        schema: dict[str, Any] = {"oneOf": distinct([choice.render() for choice in choices])}
        if isinstance(key, str):
            schema["discriminator"] = _objects.discriminator_mapping(self, choices, key)
        return Shape("tagged", schema)

    def with_default(self, shape: Shape, field: FieldInfo) -> Any:
        schema, default = shape.render(), field.default
        if is_unknown(schema) or is_same(default, PydanticUndefined):
            return schema
        if is_same(default, None):
            if self.checks_null_defaults and not shape.takes_none:
                return schema
        elif shape.kind == "serialized":
            default = unmodelled("a serialized default")
        elif is_a(default, (set, frozenset)) and VERSION >= (2, 13):
            default = sorted(default)
        try:
            return {**schema, "default": to_json(default, self.by_alias)}
        except PydanticSerializationError:
            if self.strict:
                raise
            return schema
