"""The OpenAPI description of an application's endpoints."""

import inspect
import re
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from _host import is_a, is_given, is_unknown
from pydantic import BaseModel, Field, create_model
from pydantic._unknowns import unmodelled

from .params import Depends, Param

REFERENCE = "#/components/schemas/{model}"
FIELD_OPTIONS = {
    "description",
    "title",
    "gt",
    "ge",
    "lt",
    "le",
    "min_length",
    "max_length",
    "pattern",
}
ROUTE_OPTIONS = {
    "operation_id", "summary", "description", "tags", "name", "response_model", "status_code",
    "include_in_schema", "methods", "response_description",
}  # fmt: skip
# The framework fills these in. They have no model, so they are told by the parameter's name.
FILLED_IN = ("request", "response", "background_tasks")


def _is_model(kind: Any) -> bool:
    return not is_unknown(kind) and inspect.isclass(kind) and issubclass(kind, BaseModel)


def _without_nulls(value: Any) -> Any:
    if is_a(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if is_given(item)}
    return [_without_nulls(item) for item in value] if is_a(value, list) else value


def _schema_of(name: str, kind: Any, field: Any, components: dict[str, Any]) -> Any:
    """The schema of one field, and whether it is required. Its models go into `components`."""
    fields: dict[str, Any] = {name: (kind, field)}
    whole = create_model("Fields", **fields).model_json_schema(ref_template=REFERENCE)
    components.update(_without_nulls(whole.get("$defs", {})))
    return _without_nulls(whole["properties"][name]), "required" in whole


def _inputs(endpoint: Any) -> list[Any]:
    """The name, type, marker and default of each parameter, with those of its dependencies."""
    hints = get_type_hints(endpoint, include_extras=True)
    own, inherited = [], []
    for name, parameter in inspect.signature(endpoint).parameters.items():
        kind, default = hints.get(name, Any), parameter.default
        marker: Any = Param()
        if not is_unknown(kind) and get_origin(kind) is Annotated:
            kind, marker, *others = get_args(kind)
            marker = unmodelled("several markers of a parameter") if others else marker
        if is_a(default, (Param, Depends)):
            marker, default = default, getattr(default, "default", ...)
        elif is_unknown(default):
            marker = default
        elif default is inspect.Parameter.empty:
            default = ...
        if is_a(marker, Depends):
            is_function = not is_unknown(marker.dependency) and inspect.isfunction(
                marker.dependency
            )
            inherited += _inputs(marker.dependency) if is_function else [unmodelled("a dependency")]
        elif is_unknown(kind) and name in FILLED_IN:
            continue
        elif is_a(marker, Param) and not is_unknown(kind):
            own.append((name, kind, marker, default))
        else:
            own.append(unmodelled("this kind of parameter of an endpoint"))
    return own + inherited


def _place_of(name: str, kind: Any, marker: Param, path: str) -> str:
    if marker.place or "{" + name + "}" in path:
        return marker.place or "path"
    parts = [kind, *get_args(kind)]
    is_data = [_is_model(it) or (get_origin(it) or it) in (dict, list, set, tuple) for it in parts]
    return "body" if any(is_data) else "query"


def _request(route: Any, components: dict[str, Any]) -> dict[str, Any]:
    parameters: list[Any] = []
    bodies: list[Any] = []
    for entry in _inputs(route.endpoint):
        if is_unknown(entry) or any([key not in FIELD_OPTIONS for key in entry[2].options]):
            unknown = entry if is_unknown(entry) else unmodelled("this option of a parameter")
            return {"parameters": unknown, "requestBody": unknown}
        name, kind, marker, default = entry
        place = _place_of(name, kind, marker, route.path)
        schema, is_required = _schema_of(name, kind, Field(default, **marker.options), components)
        if place == "body":
            bodies.append({"content": {"application/json": {"schema": schema}}})
            bodies[-1].update({"required": True} if is_required else {})
            continue
        parameters.append({"name": name, "in": place, "required": is_required, "schema": schema})
        if "description" in marker.options:
            parameters[-1]["description"] = marker.options["description"]
    parameters.sort(key=lambda parameter: parameter["in"] != "path")
    request: dict[str, Any] = {"parameters": parameters} if parameters else {}
    if bodies:
        request["requestBody"] = bodies[0] if len(bodies) == 1 else unmodelled("several bodies")
    return request


def _responses(route: Any, identifier: str, components: dict[str, Any]) -> Any:
    kind = route.options.get("response_model", get_type_hints(route.endpoint).get("return"))
    status = route.options.get("status_code") or 200
    if is_unknown(kind) or is_unknown(status) or status == 204:
        return unmodelled("this response of an endpoint")
    schema = {}
    if kind is not None and kind is not type(None):
        schema = _schema_of(f"Response_{identifier}", kind, Field(), components)[0]
    description = route.options.get("response_description", "Successful Response")
    content = {"application/json": {"schema": schema}}
    return {str(status): {"description": description, "content": content}}


def _operation(route: Any, components: dict[str, Any]) -> dict[str, Any]:
    options = route.options
    name = options.get("name") or route.endpoint.__name__
    own_identifier = re.sub(r"\W", "_", name + route.path) + "_" + route.method
    identifier = options.get("operation_id") or own_identifier
    description = options.get("description") or inspect.cleandoc(route.endpoint.__doc__ or "")
    operation = {
        "tags": options.get("tags") or None,
        "summary": options.get("summary") or name.replace("_", " ").title(),
        "description": description.split("\f")[0].strip() or None,
        "operationId": identifier,
        **_request(route, components),
        "responses": _responses(route, identifier, components),
    }
    if any([key not in ROUTE_OPTIONS for key in options]):
        unknown = unmodelled("this option of an endpoint")
        operation.update(parameters=unknown, responses=unknown)
    return {key: value for key, value in operation.items() if is_given(value)}


def describe(operations: list[Any]) -> Any:
    paths: dict[str, Any] = {}
    components: dict[str, Any] = {}
    for route in operations:
        if is_unknown(route) or is_unknown(route.path) or is_unknown(route.endpoint):
            return unmodelled("an endpoint that is not known")
        if route.options.get("include_in_schema", True):
            paths.setdefault(route.path, {})[route.method] = _operation(route, components)
    return {"openapi": "3.1.0", "paths": paths, "components": {"schemas": components}}
