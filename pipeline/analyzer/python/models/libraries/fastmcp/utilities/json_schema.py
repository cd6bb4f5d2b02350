"""What FastMCP does to the schemas that pydantic gives it."""

from typing import Any

from _host import is_unknown
from pydantic._unknowns import is_a, is_same

from .._versions import V3, VERSION

STRUCTURE = ("type", "properties", "$ref", "items", "allOf", "oneOf", "anyOf", "required")
NOTES = ("title", "description", "deprecated", "readOnly", "writeOnly")
DATA = ("default", "const", "examples", "example", "enum")
NAMED_SCHEMAS = ("properties", "patternProperties", "$defs", "definitions", "dependentSchemas")
SCHEMAS = (
    "items",
    "additionalProperties",
    "propertyNames",
    "not",
    "allOf",
    "anyOf",
    "oneOf",
    "prefixItems",
)
# Earlier releases take any dictionary for a schema, be it a default or the map of properties.
KNOWS_STRUCTURE = VERSION >= (3, 2, 4)
PREFIX = "#/$defs/"


def _drops_title(node: dict[str, Any]) -> bool:
    if VERSION >= (3, 2) and is_a(node["title"], dict):
        return False
    return (
        any([word in node for word in STRUCTURE])
        or KNOWS_STRUCTURE
        and all([word in NOTES for word in node])
    )


def _pruned(node: Any, titles: bool, closure: bool) -> Any:
    if is_a(node, list):
        return [_pruned(item, titles, closure) for item in node]
    if not is_a(node, dict):
        return node
    drops_title = titles and "title" in node and _drops_title(node)
    kept = {}
    for word, value in node.items():
        if (
            drops_title
            and word == "title"
            or closure
            and word == "additionalProperties"
            and is_same(value, False)
        ):
            continue
        if not is_a(value, (dict, list)):
            kept[word] = value
        elif word == "$defs" or KNOWS_STRUCTURE and word in NAMED_SCHEMAS:
            kept[word] = {name: _pruned(child, titles, closure) for name, child in value.items()}
        else:
            kept[word] = (
                _pruned(value, titles, closure) if word in SCHEMAS or not KNOWS_STRUCTURE else value
            )
    return kept


def compress_schema(
    schema: Any,
    prune_params: list[str] | None = None,
    prune_additional_properties: bool = (2, 3, 4) <= VERSION < (3,),
    prune_titles: bool = False,
    dereference: bool = False,
    prune_defs: bool = True,
) -> Any:
    if is_unknown(schema):
        return schema
    if V3:
        schema = resolve_root_ref(schema)
    schema = _pruned(schema, prune_titles, prune_additional_properties)
    for name in prune_params or []:
        schema.get("properties", {}).pop(name, None)
        required = [other for other in schema.pop("required", []) if other != name]
        if required:
            schema["required"] = required
    return dereference_refs(schema) if dereference else schema


def resolve_root_ref(schema: Any) -> Any:
    if is_unknown(schema) or "$ref" not in schema or "type" in schema:
        return schema
    target = schema.get("$defs", {}).get(schema["$ref"].removeprefix(PREFIX))
    if is_unknown(target):
        return target
    return (
        schema
        if target is None
        else {**target, **{word: value for word, value in schema.items() if word != "$ref"}}
    )


class _Inliner:
    def __init__(self, root: dict[str, Any]) -> None:
        self.root = root
        self.finished: dict[str, Any] = {}
        self.open: list[str] = []
        self.has_failed = False

    def inline(self, node: Any, is_data: bool = False) -> Any:
        if is_a(node, list):
            return [self.inline(item, is_data) for item in node]
        if not is_a(node, dict):
            return node
        copy = {}
        for word, value in node.items():
            if not is_a(value, (dict, list)):
                copy[word] = value
            elif word == "properties" and not is_data:
                copy[word] = {name: self.inline(child) for name, child in value.items()}
            elif word != "$defs":
                copy[word] = self.inline(value, is_data or word in DATA)
        if is_data:
            return copy
        if "$ref" in copy:
            target = self._target(copy.pop("$ref"))
            return target if is_unknown(target) else {**target, **copy}
        return _without_discriminator(copy) if "discriminator" in copy else copy

    def _target(self, reference: Any) -> Any:
        if is_unknown(reference):
            return reference
        if not reference.startswith("#"):
            return {}
        if reference not in self.finished:
            target: Any = self.root
            for step in reference.split("/")[1:]:
                target = (
                    target.get(step.replace("~1", "/").replace("~0", "~"))
                    if is_a(target, dict)
                    else None
                )
            if reference in self.open or is_same(target, None):
                self.has_failed = True
                return {}
            self.open.append(reference)
            self.finished[reference] = self.inline(target)
            self.open.pop()
        return self.finished[reference]


def _without_discriminator(schema: dict[str, Any]) -> dict[str, Any]:
    unions = [word for word in ("anyOf", "oneOf") if word in schema]
    if not unions or (3,) <= VERSION < (3, 2):
        return schema
    name = schema.pop("discriminator")["propertyName"]
    if not V3:
        schema["discriminator"] = {"propertyName": name}
    elif VERSION >= (3, 4, 3):
        for word in unions:
            schema[word] = [_requiring(variant, name) for variant in schema[word]]
    return schema


def _requiring(variant: Any, name: str) -> Any:
    if is_unknown(variant) or not is_unknown(name) and name in variant.get("required", []):
        return variant
    return {**variant, "required": [*variant.get("required", []), name]}


def dereference_refs(schema: Any) -> Any:
    """Writes definitions in place, unless one of them refers to itself."""
    if is_unknown(schema):
        return schema
    inliner = _Inliner(schema)
    inlined = inliner.inline(schema)
    return resolve_root_ref(schema) if inliner.has_failed else inlined


def is_object_schema(schema: Any) -> Any:
    if is_unknown(schema):
        return schema
    if VERSION < (2, 13, 1):
        return schema.get("type") == "object"
    if "$ref" in schema and "$defs" in schema and "type" not in schema:
        return VERSION < (2, 14, 2) or is_object_schema(resolve_root_ref(schema))
    return schema.get("type") == "object" or "properties" in schema
