"""A schema in the making, and how constraints and metadata change it."""

import re
from typing import Any

import _host
from _host import is_unknown

from ._serialization import to_json
from ._unknowns import is_a, is_given, surely, unmodelled

VERSION = _host.version("pydantic")

NUMBER = {
    "gt": "exclusiveMinimum",
    "ge": "minimum",
    "lt": "exclusiveMaximum",
    "le": "maximum",
    "multiple_of": "multipleOf",
}
LENGTH = {"min_length": "minLength", "max_length": "maxLength"}
ITEMS = {"min_length": "minItems", "max_length": "maxItems"}
# For each kind of shape, the constraints it takes itself. None is taken without a trace in the
# schema.
KEYWORDS: dict[str, dict[str, Any]] = {
    "number": NUMBER,
    "decimal": NUMBER,
    "string": {**LENGTH, "pattern": "pattern"},
    "bytes": LENGTH,
    "list": ITEMS,
    "sequence": ITEMS,
    "array": ITEMS,
    "object": {"min_length": "minProperties", "max_length": "maxProperties"},
    "moment": {"gt": None, "ge": None, "lt": None, "le": None},
}
NULL = {"type": "null"}


class Shape:
    """`schema` is a dictionary or unknown. A nullable shape keeps `inner` apart, for \
constraints to reach."""

    def __init__(
        self, kind: str, schema: Any, *, titled: bool = True, takes_none: bool = False
    ) -> None:
        self.kind = kind
        self.schema = schema
        self.titled = titled
        self.takes_none = takes_none
        self.inner: Shape | None = None
        self.choices: list[Shape] = []
        self.source: Any = None
        self.wraps_list = kind in ("list", "sequence")

    def render(self) -> Any:
        if self.inner is None:
            return self.schema
        schema = any_of([self.inner.render(), dict(NULL)])
        return {**schema, **self.schema} if self.schema else schema

    def rewrapped(self, kind: str, schema: Any) -> "Shape":
        shape = Shape(kind, schema, titled=self.titled, takes_none=self.takes_none)
        shape.wraps_list = self.wraps_list
        shape.source = self.source
        return shape


def unknown_shape(value: Any) -> Shape:
    return Shape("unknown", value, takes_none=True)


def nullable(inner: Shape) -> Shape:
    if inner.kind == "unknown":
        return inner
    shape = Shape("nullable", {}, titled=inner.titled, takes_none=True)
    shape.inner = inner
    return shape


def distinct(schemas: list[Any]) -> list[Any]:
    kept: list[Any] = []
    for schema in schemas:
        if not any([surely(schema == earlier) for earlier in kept]):
            kept.append(schema)
    return kept


def any_of(schemas: list[Any]) -> Any:
    members: list[Any] = []
    for schema in schemas:
        is_bare_union = not is_unknown(schema) and "anyOf" in schema and len(schema) == 1
        members.extend(schema["anyOf"] if is_bare_union else [schema])
    members = distinct(members)
    return members[0] if len(members) == 1 else {"anyOf": members}


def constrain(shape: Shape, name: str, value: Any, mode: str) -> Shape:
    if shape.inner is not None:
        shape.inner = constrain(shape.inner, name, value, mode)
        shape.titled = shape.inner.titled
        return shape
    if is_unknown(shape.schema) or not is_given(value):
        return shape
    keywords = KEYWORDS.get(shape.kind, {})
    if name in keywords:
        _set_keyword(shape, keywords[name], value)
    elif name in ("max_digits", "decimal_places"):
        if (2, 12) <= VERSION < (2, 14):
            return unknown_shape(unmodelled("the pattern of a constrained decimal"))
    elif name in NUMBER or name in LENGTH:
        if shape.kind == "reference":
            return unknown_shape(unmodelled("a bound on a named type"))
        # pydantic falls back on a validator, and names the bound as best it can.
        keyword = (ITEMS if shape.wraps_list else LENGTH).get(name, name)
        shape = shape.rewrapped("function", {**shape.schema, keyword: to_json(value)})
    elif name == "pattern":
        text = {"type": "string", "pattern": _pattern_text(value)}
        shape = Shape("chain", shape.schema if mode == "validation" else text, takes_none=True)
    return shape


def _pattern_text(pattern: Any) -> Any:
    return pattern.pattern if is_a(pattern, re.Pattern) else pattern


def _set_keyword(shape: Shape, keyword: str | None, value: Any) -> None:
    if keyword is None or is_a(value, float) and value - value != 0:
        return
    if VERSION < (2, 11) and shape.schema.get("type") == "number":
        shape.schema[keyword] = float(value)
    elif shape.kind != "decimal":
        shape.schema[keyword] = _pattern_text(value)
    elif "anyOf" in shape.schema:
        shape.schema["anyOf"][0][keyword] = float(value)


def describe(schema: Any, field: Any) -> Any:
    """Adds what a Field says about a value, beyond constraints and the default."""
    if is_unknown(schema):
        return schema
    if is_given(field.title):
        schema["title"] = field.title
    if is_given(field.description):
        schema["description"] = field.description
    if is_given(field.examples):
        schema["examples"] = to_json(field.examples)
    if is_unknown(field.deprecated):
        schema["deprecated"] = field.deprecated
    elif field.deprecated or field.deprecated == "":
        schema["deprecated"] = True
    extra = field.json_schema_extra
    if is_unknown(extra):
        return extra
    if isinstance(extra, dict):
        schema.update(to_json(extra))
    elif extra is not None:
        extra(schema)
    return schema


def enumeration(values: list[Any], schema: dict[str, Any]) -> dict[str, Any]:
    """Adds the type that all the values share."""
    unknown = [value for value in values if is_unknown(value)]
    if unknown:
        return {**schema, "type": unknown[0]}
    names = {
        str: "string",
        int: "integer",
        float: "number",
        bool: "boolean",
        list: "array",
        type(None): "null",
    }
    kinds = distinct(
        [names.get(type(value), "string" if isinstance(value, str) else None) for value in values]
    )
    return {**schema, "type": kinds[0]} if len(kinds) == 1 and kinds[0] else schema
