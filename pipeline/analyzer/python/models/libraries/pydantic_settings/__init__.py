"""Settings read from the environment, on a machine that has no configuration files."""

import json
import os
from typing import Any, get_origin

from _host import is_unknown
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic._collect import model_fields
from pydantic._hints import alternatives
from pydantic._unknowns import is_given, is_same, is_subclass
from pydantic.aliases import alias_paths
from pydantic.fields import FieldInfo

SettingsConfigDict = ConfigDict


class SettingsError(ValueError):
    pass


class NoDecode:
    pass


class BaseSettings(BaseModel):
    model_config = {"extra": "forbid", "arbitrary_types_allowed": True, "validate_default": True}

    def __init__(self, /, **values: Any) -> None:
        config = {
            **self.model_config,
            **{name[1:]: value for name, value in values.items() if name.startswith("_")},
        }
        given = {name: value for name, value in values.items() if not name.startswith("_")}
        missing: list[str] = []
        found = _from_environment(
            type(self), config.get("env_prefix") or "", config, given, missing
        )
        try:
            super().__init__(**found, **given)
        except ValidationError as error:
            # Naming every variable lets the analyzer supply them in one further run.
            raise ValidationError(
                f"{error}; not set: {', '.join(missing)}", error.errors()
            ) from error


def _from_environment(
    cls: type, prefix: str, config: dict[str, Any], given: dict[str, Any], missing: list[str]
) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, field in model_fields(cls).items():
        aliases = [path[0] for path in alias_paths(field.validation_alias)]
        if any([key in given for key in [name, *aliases]]):
            continue
        variables = aliases
        if not aliases or config.get("populate_by_name") or config.get("validate_by_name"):
            variables = [*aliases, prefix + name]
        value = _read(variables, field, config, missing)
        if is_given(value):
            found[aliases[0] if aliases else name] = value
        elif field.is_required():
            missing.append(variables[0].upper())
    return found


def _read(
    variables: list[str], field: FieldInfo, config: dict[str, Any], missing: list[str]
) -> Any:
    members = alternatives(field.annotation)
    models = [member for member in members if is_subclass(member, BaseModel)]
    delimiter = config.get("env_nested_delimiter")
    if models and delimiter:
        nested = _from_environment(models[0], variables[0] + delimiter, config, {}, missing)
        if nested:
            return nested
    for variable in variables:
        text: Any = os.environ.get(variable if config.get("case_sensitive") else variable.upper())
        if is_unknown(text) or text is not None and (text or not config.get("env_ignore_empty")):
            return _decoded(text, members) if _is_decoded(field, members, config) else text
    return None


def _is_decoded(field: FieldInfo, members: list[Any], config: dict[str, Any]) -> bool:
    if config.get("enable_decoding") is False or any(
        [is_same(item, NoDecode) for item in field.metadata]
    ):
        return False
    known = [get_origin(member) or member for member in members if not is_unknown(member)]
    return any(
        [is_subclass(member, (list, tuple, set, frozenset, dict, BaseModel)) for member in known]
    )


def _decoded(text: str, members: list[Any]) -> Any:
    try:
        return json.loads(text)
    except ValueError as error:
        if len(members) > 1:
            return text
        raise SettingsError("a setting is not valid JSON") from error
