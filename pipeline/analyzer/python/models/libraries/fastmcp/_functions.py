"""Names, descriptions and schemas of the functions that components are made from."""

import functools
import inspect
from typing import Annotated, Any, get_args, get_origin

from _host import is_unknown
from mcp import types
from pydantic import BaseModel, Field, PydanticInvalidForJsonSchema, PydanticUserError, create_model
from pydantic._hints import EMPTY, FunctionHints, NoneType, alternatives, is_union, split_annotated
from pydantic._objects import SHOWS_DATACLASS_DOCSTRINGS, parameters_schema, title_from_name
from pydantic._schema import SchemaBuilder
from pydantic._unknowns import is_a, is_given, is_same, is_subclass, surely, unmodelled

from ._context import Context
from ._versions import V4, VERSION
from .dependencies import Dependency
from .utilities.docstring_parsing import docstring_of, parse_docstring
from .utilities.json_schema import compress_schema, is_object_schema, resolve_root_ref
from .utilities.types import Audio, File, Image

PRUNES_TITLES = VERSION >= (2, 12, 4)
INLINES_AT_ONCE = (2, 14, 6) <= VERSION < (3,)


class ToolResult:
    def __init__(self, *args: Any, **options: Any) -> None:
        pass


class ParsedFunction:
    def __init__(self, function: Any, excluded: Any = None) -> None:
        self.is_known = not is_unknown(function)
        self.name = self.returns = function
        self._excluded = excluded or ()
        if not self.is_known:
            return
        named = function
        if VERSION >= (4, 1) and isinstance(function, functools.partial):
            self.name = getattr(function, "__name__", None) or function.func.__name__
            named = function if "__doc__" in vars(function) else function.func
        else:
            self.name = getattr(function, "__name__", None) or type(function).__name__
        self._docstrings = [docstring_of(named)]
        if not inspect.isroutine(function) and not isinstance(function, functools.partial):
            function = function.__call__
            if VERSION >= (3, 2, 4):
                self._docstrings.append(docstring_of(function))
        self.hints = FunctionHints(function.__func__ if is_a(function, staticmethod) else function)
        self.returns = self.hints.returns

    @functools.cached_property
    def _documentation(self) -> list[tuple[Any, Any]]:
        return (
            [parse_docstring(doc) for doc in self._docstrings]
            if self.is_known
            else [(self.name, self.name)]
        )

    @property
    def description(self) -> Any:
        first, *inner = self._documentation
        return first[0] or inner[0][0] if inner else first[0]

    @functools.cached_property
    def parameters(self) -> dict[str, tuple[Any, Any]]:
        parameters = {}
        for name, parameter in self.hints.parameters.items() if self.is_known else ():
            annotation = self.hints.types[name]
            if not _is_injected(annotation, parameter.default) and name not in self._excluded:
                parameters[name] = (_with_text_as_description(annotation), parameter.default)
        return parameters

    def refuse_variadic(self) -> None:
        for parameter in (
            self.hints.parameters.values() if self.is_known and VERSION >= (2, 2, 8) else ()
        ):
            if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                raise ValueError("Functions with *args or **kwargs are not supported")

    def input_schema(self) -> Any:
        if not self.is_known:
            return self.returns
        if VERSION < (2, 2, 8):
            return self._sdk_style_schema()
        builder = SchemaBuilder()
        builder.forgiving = True
        builder.checks_null_defaults = VERSION >= (4, 2, 10)
        raw = builder.finish(lambda: parameters_schema(builder, self.parameters))
        schema = compress_schema(raw, prune_titles=PRUNES_TITLES, dereference=INLINES_AT_ONCE)
        if is_unknown(schema):
            return schema
        for name, argument in schema["properties"].items():
            if is_unknown(argument):
                continue
            title = raw["properties"][name].get("title")
            if (
                VERSION >= (4, 0, 11)
                and is_given(title)
                and not surely(title == title_from_name(name))
            ):
                argument["title"] = title
            description = self._documentation[-1][1].get(name)
            if is_given(description) and "description" not in argument:
                argument["description"] = description
        return schema

    def _sdk_style_schema(self) -> Any:
        from mcp.server._highlevel.func_metadata import FuncMetadata

        skipped = [name for name in self.hints.parameters if name not in self.parameters]
        return FuncMetadata(self.name, self.hints, skipped, False).input_schema()

    def output_schema(self) -> Any:
        if VERSION < (2, 10):
            return None
        returns = self.returns
        if (
            V4
            and not is_unknown(returns)
            and is_union(returns)
            and types.InputRequiredResult in get_args(returns)
        ):
            rest = [
                member
                for member in get_args(returns)
                if not is_same(member, types.InputRequiredResult)
            ]
            returns = rest[0] if len(rest) == 1 else unmodelled("this return type")
        unknown = [member for member in alternatives(returns) if is_unknown(member)]
        if unknown:
            return unknown[0]
        if _is_unstructured(returns):
            return None
        try:
            schema = _output_document(returns, wrapped=False)
            is_object = is_object_schema(schema)
            if is_unknown(is_object):
                return is_object
            if not is_object:
                schema = _output_document(returns, wrapped=True)
        except PydanticInvalidForJsonSchema:
            return unmodelled("a return type without a JSON schema")
        except PydanticUserError:
            return None
        schema = compress_schema(schema, prune_titles=PRUNES_TITLES, dereference=INLINES_AT_ONCE)
        return resolve_root_ref(schema) if VERSION >= (2, 14, 2) else schema


def _is_injected(annotation: Any, default: Any) -> bool:
    if is_a(default, Dependency) or any(
        [is_subclass(member, Context) for member in alternatives(annotation)]
    ):
        return True
    return VERSION >= (3,) and any(
        [is_a(item, Dependency) for item in split_annotated(annotation)[1]]
    )


def _with_text_as_description(annotation: Any) -> Any:
    inner, metadata = split_annotated(annotation)
    if VERSION >= (2, 11) and len(metadata) == 1 and is_a(metadata[0], str):
        return Annotated[inner, Field(description=metadata[0])]
    return annotation


def _is_unstructured(returns: Any) -> bool:
    if (
        returns is EMPTY
        or returns is None
        or returns is Any
        or returns is NoneType
        and VERSION >= (4, 2, 6)
    ):
        return True
    members = alternatives(returns)
    if VERSION >= (3, 2, 4) and bytes in members:
        return True
    if V4 and any(
        [
            is_subclass(member, (types.CallToolResult, types.InputRequiredResult))
            for member in members
        ]
    ):
        return True
    inner = split_annotated(returns)[0]
    if VERSION >= (4, 0, 3) and getattr(get_origin(inner) or inner, "__name__", "") in (
        "list",
        "tuple",
        "Sequence",
    ):
        items = get_args(inner)
        if all([is_same(item, Any) or is_same(item, ...) for item in items]) and (
            len(items) != 2 or items[1] is ...
        ):
            return True
    return _mentions(returns, (Image, Audio, File, ToolResult, *types.CONTENT_TYPES))


def _mentions(annotation: Any, classes: tuple[type, ...]) -> bool:
    inner = split_annotated(annotation)[0]
    if is_unknown(inner):
        return False
    return any([inner is cls for cls in classes]) or any(
        [_mentions(item, classes) for item in get_args(inner)]
    )


def _output_document(returns: Any, wrapped: bool) -> Any:
    builder = SchemaBuilder(mode="serialization" if VERSION >= (2, 10, 6) else "validation")
    if V4:
        builder.by_alias = False
        builder.aliases_by_config = True
    elif VERSION >= (3, 4, 3):
        models = [member for member in alternatives(returns) if is_subclass(member, BaseModel)]
        builder.by_alias = (
            models[0].model_config.get("serialize_by_alias", True) if models else True
        )
    if not wrapped:
        return builder.document(returns)
    schema = {
        **builder.document(create_model("_WrappedResult", result=returns)),
        "x-fastmcp-wrap-result": True,
    }
    if VERSION < (3, 2, 4) and SHOWS_DATACLASS_DOCSTRINGS:
        schema["description"] = "Generic wrapper for non-object return types."
    return schema
