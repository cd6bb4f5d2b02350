"""The input and output schemas of an OpenAPI operation."""

import re
from typing import Any

from _host import is_unknown
from pydantic._unknowns import is_a, is_given, unmodelled

from .._versions import VERSION

COMPONENTS = "#/components/schemas/"
ONE = ("items", "additionalProperties", "not")
MANY = ("allOf", "anyOf", "oneOf", "prefixItems")
NUMBERS = ("minimum", "maximum", "multipleOf", "exclusiveMinimum", "exclusiveMaximum")
OPENAPI_ONLY = (
    "nullable",
    "discriminator",
    "readOnly",
    "writeOnly",
    "xml",
    "externalDocs",
    "deprecated",
)
RARE = (
    "discriminator",
    "$defs",
    "patternProperties",
    "propertyNames",
    "if",
    "contains",
    "dependentSchemas",
)
IS_CURRENT = VERSION >= (4, 2, 10)
# By the keyword that hides a property: the release that began to convert such schemas, and to hide.
CONVERTS_FROM = {"readOnly": (3, 2, 1), "writeOnly": (2, 14, 2)}
HIDES_FROM = {"readOnly": (4, 2), "writeOnly": (4, 1)}


class Unmodelled(Exception):
    pass


def follow(spec: dict[str, Any], node: Any) -> Any:
    for _ in range(32):
        if not is_a(node, dict) or "$ref" not in node:
            return node
        reference, node = node["$ref"], spec
        for step in reference.split("/")[1:]:
            node = node.get(step) if is_a(node, dict) and reference.startswith("#/") else None
        if not is_given(node):
            break
    raise Unmodelled("a reference that leads nowhere")


class Converter:
    """Turns OpenAPI schemas into JSON Schema, for requests (which drop `readOnly`) or for \
responses."""

    def __init__(self, spec: dict[str, Any], hidden: str) -> None:
        self.spec = spec
        self.hidden = hidden
        self.is_30 = spec.get("openapi", "").startswith("3.0")
        self.converts = VERSION >= CONVERTS_FROM[hidden]
        self.used: list[str] = []

    def _check(self, schema: dict[str, Any]) -> None:
        for word in schema:
            is_unsettled = (
                word == "prefixItems" or word == self.hidden and VERSION >= HIDES_FROM[word]
            )
            is_early = VERSION < (2, 14, 2) and (word in OPENAPI_ONLY or word == "oneOf")
            if word in RARE or is_early or is_unsettled and not IS_CURRENT:
                raise Unmodelled(f"`{word}`")

    def parts(self, schema: Any, depth: int = 0) -> list[Any]:
        """The schema and those that it inherits from, the most basic first."""
        if depth > 32:
            raise Unmodelled("circular inheritance")
        found = self.parts(follow(self.spec, schema), depth + 1) if "$ref" in schema else []
        for member in schema.get("allOf", []):
            found.extend(self.parts(member, depth + 1))
        return [*found, schema]

    def convert(self, schema: Any, inherited: tuple[str, ...] = ()) -> Any:
        if is_unknown(schema) or not isinstance(schema, dict):
            return schema
        self._check(schema)
        hidden = (*inherited, *self._hidden_names(schema)) if IS_CURRENT else ()
        result: dict[str, Any] = {}
        for word, value in schema.items():
            if word in OPENAPI_ONLY and self.converts or not is_given(value):
                continue
            if word == "properties":
                value = {
                    name: self.convert(child) for name, child in value.items() if name not in hidden
                }
            elif word == "required" and hidden:
                value = [name for name in value if name not in hidden]
                if not value:
                    continue
            elif word in MANY:
                value = [
                    self.convert(member, () if word == "prefixItems" else hidden)
                    for member in value
                ]
            elif word in ONE:
                value = self.convert(value)
            elif word in NUMBERS and not isinstance(value, bool):
                value = float(value)
            elif word == "$ref":
                value = self._reference(value)
            result["anyOf" if word == "oneOf" and self.converts else word] = value
        return _from_30(result, schema.get("nullable")) if self.is_30 and self.converts else result

    def _hidden_names(self, schema: dict[str, Any]) -> list[str]:
        properties = [
            item for part in self.parts(schema) for item in part.get("properties", {}).items()
        ]
        return [
            name
            for name, child in properties
            if any([part.get(self.hidden) for part in self.parts(child)])
        ]

    def _reference(self, reference: str) -> str:
        name = reference.removeprefix(COMPONENTS)
        if "/" in name:
            raise Unmodelled("a reference outside the components")
        if name not in self.used:
            self.used.append(name)
        return "#/$defs/" + name

    def with_definitions(self, schema: dict[str, Any]) -> dict[str, Any]:
        definitions: dict[str, Any] = {}
        while len(definitions) < len(self.used):
            name = self.used[len(definitions)]
            definitions[name] = self.convert(follow(self.spec, {"$ref": COMPONENTS + name}))
        return {**schema, "$defs": definitions} if definitions else schema


def _from_30(schema: dict[str, Any], nullable: Any) -> dict[str, Any]:
    for flag, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if (
            VERSION >= (4, 1, 7)
            and isinstance(schema.get(flag), bool)
            and schema.pop(flag)
            and bound in schema
        ):
            schema[flag] = schema.pop(bound)
    if nullable:
        if "type" in schema:
            schema["type"] = [schema["type"], "null"]
        elif "anyOf" in schema:
            schema["anyOf"] = [*schema["anyOf"], {"type": "null"}]
        elif "allOf" in schema:
            schema["anyOf"] = [{"allOf": schema.pop("allOf")}, {"type": "null"}]
        if "enum" in schema and None not in schema["enum"]:
            schema["enum"] = [*schema["enum"], None]
    return schema


def _parameter_schema(converter: Converter, parameter: dict[str, Any]) -> dict[str, Any]:
    media = list(parameter.get("content", {}).values())
    schema = dict(
        follow(
            converter.spec, parameter.get("schema") or (media[0].get("schema", {}) if media else {})
        )
    )
    if is_given(parameter.get("example")) and VERSION >= (4,):
        schema.pop("examples", None)
        schema["example"] = parameter["example"]
    if parameter.get("description") and not schema.get("description"):
        schema["description"] = parameter["description"]
    converted: dict[str, Any] = converter.convert(schema)
    return converted


def _body_schema(converter: Converter, body: dict[str, Any]) -> dict[str, Any] | None:
    media = [entry["schema"] for entry in body.get("content", {}).values() if "schema" in entry]
    if not media:
        return None
    if len(media) > 1 and any([other != media[0] for other in media]):
        raise Unmodelled("a body with several schemas")
    schema = dict(follow(converter.spec, media[0]))
    if body.get("description") and not schema.get("description"):
        schema["description"] = body["description"]
    if "allOf" in schema:
        # Before 4.0, members that are references are dropped.
        parts = converter.parts(schema) if VERSION >= (4,) else schema["allOf"]
        if VERSION < (4,) and not any(["properties" in part for part in parts]):
            raise Unmodelled("`allOf`")
        for part in parts if VERSION < (3,) else []:
            # What a dropped member refers to stays among the definitions.
            converter.convert(part)
        if any(["discriminator" in part for part in parts]):
            raise Unmodelled("`discriminator`")
        del schema["allOf"]
        schema["properties"] = {
            name: child for part in parts for name, child in part.get("properties", {}).items()
        }
        required = list(
            dict.fromkeys([name for part in parts for name in part.get("required", [])])
        )
        schema.update({"required": required} if required else {})
    if schema.get("properties") and schema.get("additionalProperties") not in (None, False):
        raise Unmodelled("a body with additional properties")
    return schema


def _input_schema(
    spec: dict[str, Any], operation: dict[str, Any], shared: list[Any]
) -> dict[str, Any]:
    converter = Converter(spec, "readOnly")
    parameters: dict[tuple[str, str], Any] = {}
    for entry in [*operation.get("parameters", []), *shared]:
        parameter = follow(spec, entry)
        parameters.setdefault((parameter["name"], parameter["in"]), parameter)
    request_body = follow(spec, operation.get("requestBody", {}))
    body = _body_schema(converter, request_body)
    from_body: dict[str, Any] = {}
    needed_in_body = []
    if body is not None and body.get("properties"):
        converted = converter.convert(body)
        from_body, needed_in_body = converted["properties"], converted.get("required", [])
    elif body is not None:
        name = re.sub("[^a-zA-Z0-9_]", "_", body.get("title", "body").lower())
        name = name if name and not name[0].isdigit() else "body_data"
        from_body, needed_in_body = {name: converter.convert(body)}, [name]
    taken = [*[name for name, _ in parameters], *((body or {}).get("properties") or from_body)]
    properties, required = {}, []
    for (name, place), parameter in parameters.items():
        schema = _parameter_schema(converter, parameter)
        if taken.count(name) > 1:
            if not IS_CURRENT and name not in (body or {}).get("properties", {}):
                raise Unmodelled("a name that is used twice")
            name += "__" + place
            schema["description"] = (
                f"{schema.get('description', '')} ({place.capitalize()} parameter)".lstrip(" ")
            )
        properties[name] = schema
        required.extend([name] if parameter.get("required") else [])
    required.extend(needed_in_body if request_body.get("required") else [])
    return converter.with_definitions(
        {"type": "object", "properties": {**properties, **from_body}, "required": required}
    )


def _output_schema(spec: dict[str, Any], operation: dict[str, Any], validates: bool) -> Any:
    responses = [
        response
        for status, response in operation.get("responses", {}).items()
        if str(status)[0] == "2"
    ]
    if not responses:
        return None
    content = follow(spec, responses[0]).get("content", {})
    if len(responses) > 1 or content and list(content) != ["application/json"]:
        raise Unmodelled("several kinds of response")
    declared = content.get("application/json", {}).get("schema")
    if not declared:
        return None
    target = follow(spec, declared)
    if target.get("format") == "binary" or not validates and (not target or target.get("nullable")):
        raise Unmodelled("this response")
    if not validates:
        loose: dict[str, Any] = {"type": "object", "additionalProperties": True}
        if target.get("type") != "object":
            loose.update(
                {
                    "x-fastmcp-wrap-result": True,
                    **({"properties": {"result": {}}} if VERSION >= (4, 1, 8) else {}),
                }
            )
        return loose
    converter = Converter(spec, "writeOnly")
    schema = converter.convert(target)
    if "$ref" in declared:
        schema["x-fastmcp-top-level-schema"] = converter._reference(declared["$ref"]).removeprefix(
            "#/$defs/"
        )
    if schema.get("type") != "object":
        schema = {
            "type": "object",
            "properties": {"result": schema},
            "required": ["result"],
            "x-fastmcp-wrap-result": True,
        }
    return converter.with_definitions(schema)


def schemas_of(
    spec: dict[str, Any], operation: dict[str, Any], shared: list[Any], validates: bool
) -> list[Any]:
    """The input and the output schema. Each is unknown where it takes a conversion that is not \
modelled."""
    found = []
    for build in (
        lambda: _input_schema(spec, operation, shared),
        lambda: _output_schema(spec, operation, validates),
    ):
        try:
            if VERSION < (2, 14):
                raise Unmodelled("any schema")
            found.append(build())
        except Unmodelled as feature:
            found.append(unmodelled(f"how this release of FastMCP converts {feature} from OpenAPI"))
    return found
