"""Input and output schemas of a function."""

import functools
import types
from typing import Annotated, Any, get_args, get_origin, get_type_hints, is_typeddict

import _host
import _runtime
from _host import is_unknown
from pydantic import BaseModel, PydanticUserError, RootModel, WithJsonSchema, create_model
from pydantic._collect import has_unknown_base
from pydantic._hints import EMPTY, FunctionHints, NoneType, is_union, split_annotated
from pydantic._objects import class_schema
from pydantic._schema import SchemaBuilder
from pydantic._serialization import TEXTUAL, library_of
from pydantic._unknowns import is_a, is_same, is_subclass, unmodelled
from pydantic_core import PydanticSerializationError, PydanticUndefined

from ..._versions import V2, VERSION
from ...types import CONTENT_TYPES, CallToolResult, InputRequiredResult
from .utilities import Audio, Context, Image, InvalidSignature, Resolve

UNTITLED = VERSION >= (2, 4)
BARE_COLLECTIONS = (dict, list, tuple, set, frozenset)


class ArgModelBase(BaseModel):
    model_config = {"arbitrary_types_allowed": True}


def context_parameter(hints: FunctionHints) -> str | None:
    for name, annotation in hints.types.items():
        if VERSION >= (1, 14):
            inner = split_annotated(annotation)[0]
            members = () if is_unknown(inner) else get_args(inner)
            candidates = [inner, *[split_annotated(member)[0] for member in members]]
        else:
            candidates = [hints.parameters[name].annotation]
        if any([is_subclass(candidate, Context) for candidate in candidates]):
            return name
    return None


def injected_parameters(hints: FunctionHints) -> list[str | None]:
    resolved = [
        name
        for name, kind in hints.types.items()
        if any([is_a(m, Resolve) for m in split_annotated(kind)[1]])
    ]
    return [context_parameter(hints), *resolved]


class FuncMetadata:
    def __init__(
        self, name: str, hints: FunctionHints, skipped: Any, structured_output: bool | None
    ) -> None:
        for parameter in hints.types:
            if _host.surely(parameter.startswith("_")):
                raise InvalidSignature(f"Parameter {parameter} of {name} cannot start with '_'")
        self._name, self._returns, self._structured = name, hints.returns, structured_output
        self._hints, self._skipped = hints, skipped

    @functools.cached_property
    def arg_model(self) -> Any:
        return _argument_model(self._name, self._hints, self._skipped)

    @functools.cached_property
    def output_schema(self) -> Any:
        """Often the costliest part of a tool, and not needed by a run that never lists it."""
        if is_unknown(self._structured):
            return self._structured
        if VERSION >= (1, 10) and self._structured is not False:
            return _output_schema(self._name, self._returns, bool(self._structured))
        return None

    def input_schema(self) -> Any:
        for name in self._hints.types:
            if is_unknown(name):
                return _runtime.derived(name, object)
        builder = SchemaBuilder()
        builder.forgiving = True
        builder.field_titles = not UNTITLED
        schema = builder.finish(lambda: class_schema(builder, self.arg_model))
        if UNTITLED and not is_unknown(schema):
            del schema["title"]
        return schema


def func_metadata(func: Any, skip_names: Any = (), structured_output: bool | None = None) -> Any:
    return (
        func
        if is_unknown(func)
        else FuncMetadata(func.__name__, FunctionHints(func), skip_names, structured_output)
    )


def _argument_model(function_name: str, hints: FunctionHints, skipped: Any) -> Any:
    fields: dict[str, Any] = {}
    for name, annotation in hints.types.items():
        if name in skipped:
            continue
        if is_same(annotation, EMPTY):
            annotation = Annotated[
                Any, WithJsonSchema({"type": "string", **({} if UNTITLED else {"title": name})})
            ]
        default = hints.parameters[name].default
        fields[name] = (annotation, PydanticUndefined if is_same(default, EMPTY) else default)
    return create_model(function_name + "Arguments", __base__=ArgModelBase, **fields)


def _output_schema(function_name: str, returns: Any, asked_for: bool) -> Any:
    inner, metadata = split_annotated(returns) if VERSION >= (1, 21, 1) else (returns, [])
    if is_unknown(inner):
        return inner
    if V2 and is_union(inner) and InputRequiredResult in get_args(inner):
        rest = [member for member in get_args(inner) if not is_same(member, InputRequiredResult)]
        return (
            _output_schema(function_name, rest[0], asked_for)
            if len(rest) == 1
            else unmodelled("this return type")
        )
    if inner is EMPTY or inner is InputRequiredResult:
        return None
    if VERSION >= (1, 19) and is_subclass(inner, CallToolResult):
        described = split_annotated(returns)[1]
        return _output_schema(function_name, described[0], asked_for) if described else None
    if not asked_for:
        if UNTITLED and inner in BARE_COLLECTIONS:
            return None
        holds_content = _holds_content(inner) if VERSION >= (2, 1) else False
        if is_unknown(holds_content) or holds_content:
            return holds_content if is_unknown(holds_content) else None
    try:
        return _described_output(function_name, returns, inner)
    except (PydanticUserError, PydanticSerializationError):
        return None
    except NameError as error:
        return _host.unknown("unresolved_annotation", f"an annotation cannot be resolved: {error}")


def _holds_content(annotation: Any) -> Any:
    inner = split_annotated(annotation)[0]
    if is_unknown(inner):
        return inner
    origin = get_origin(inner)
    if origin is None:
        return is_subclass(inner, (*CONTENT_TYPES, Image, Audio))
    if not is_union(inner) and getattr(origin, "__name__", "") not in ("list", "tuple", "Sequence"):
        return False
    answers = [_holds_content(member) for member in get_args(inner)]
    unknown = [answer for answer in answers if is_unknown(answer)]
    return any([is_same(answer, True) for answer in answers]) or (unknown[0] if unknown else False)


def _described_output(function_name: str, returns: Any, inner: Any) -> Any:
    if UNTITLED and inner is dict:
        inner = dict[str, Any]
    is_mapping = get_origin(inner) is dict and (UNTITLED or isinstance(inner, types.GenericAlias))
    if is_mapping and len(get_args(inner)) == 2 and is_same(get_args(inner)[0], str):
        if UNTITLED:
            return _document(inner)
        return _document(create_model(function_name + "DictOutput", __base__=RootModel[inner]))
    simple = (str, int, float, bool, bytes, NoneType, *(BARE_COLLECTIONS if UNTITLED else ()))
    if (
        get_origin(inner) is None
        and (inner is Any or isinstance(inner, type))
        and inner not in simple
    ):
        model = _model_of_class(inner)
        return model if is_unknown(model) or model is None else _document(model)
    schema = _document(create_model(function_name + "Output", result=returns))
    if UNTITLED and not is_unknown(schema):
        del schema["title"]
    return schema


def _model_of_class(cls: Any) -> Any:
    if cls is Any or library_of(cls) in ("builtins", "collections", "datetime", *TEXTUAL):
        return None
    if has_unknown_base(cls):
        return _host.unknown("unknown_base", f"a base class of {cls.__name__} is not known")
    if issubclass(cls, BaseModel) or is_typeddict(cls) and VERSION >= (2, 1):
        return cls
    fields: dict[str, Any] = {}
    for name, annotation in get_type_hints(cls).items():
        if is_typeddict(cls):
            fields[name] = (
                annotation,
                PydanticUndefined if name in cls.__required_keys__ else None,
            )
        elif name in getattr(cls, "__slots__", ()) or name in getattr(cls, "_fields", ()):
            # The SDK takes the attribute's descriptor for a default, and cannot write it.
            return None
        elif not name.startswith("_"):
            fields[name] = (annotation, getattr(cls, name, PydanticUndefined))
    return create_model(cls.__name__, **fields) if fields or is_typeddict(cls) else None


def _document(annotation: Any) -> Any:
    builder = SchemaBuilder()
    builder.strict = True
    builder.field_titles = not UNTITLED
    schema = builder.document(annotation)
    root = builder.definitions.target(schema)
    if root is not None and (VERSION >= (2, 1) or (1, 29, 1) <= VERSION < (2,)):
        return {**root.schema, **{key: value for key, value in schema.items() if key != "$ref"}}
    return schema
