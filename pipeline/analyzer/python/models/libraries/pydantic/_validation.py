"""Building models from input.

Values are converted as pydantic converts them and validators run, but bounds are not checked:
a published server's own values pass them.
"""

import dataclasses
import importlib
import inspect
from collections.abc import Callable
from enum import Enum
from typing import Annotated, Any, Literal, get_args, get_origin

from _host import is_unknown
from annotated_types import BaseMetadata
from pydantic_core import PydanticUndefined, ValidationError

from ._collect import model_fields
from ._hints import NoneType, is_union, split_annotated
from ._serialization import library_of
from ._unknowns import is_a, is_given, is_same, surely, unmodelled
from .aliases import alias_paths
from .fields import FieldInfo
from .functional_validators import Hook, SkipValidation, ValidationInfo, Validator, hooks_of

TRUTHS = {"1": True, "on": True, "t": True, "true": True, "y": True, "yes": True}
TRUTHS.update({"0": False, "off": False, "f": False, "false": False, "n": False, "no": False})


def invalid(
    message: str, location: str | None = None, kind: str = "value_error"
) -> ValidationError:
    return ValidationError(
        message, [{"type": kind, "loc": (location,) if location else (), "msg": message}]
    )


def convert(
    annotation: Any, value: Any, info: ValidationInfo, metadata: list[Any] | None = None
) -> Any:
    if is_unknown(value) or is_unknown(annotation):
        return value
    if not metadata and (
        annotation is Any or type(value) is annotation and not info.config.get("_rewrites")
    ):
        return value
    if not metadata and get_origin(annotation) is not Annotated:
        return _convert_plain(annotation, value, info)
    annotation, inner = split_annotated(annotation)
    return _through(inner + (metadata or []), annotation, value, info)


def _through(metadata: list[Any], annotation: Any, value: Any, info: ValidationInfo) -> Any:
    """The last item of metadata is the outermost."""
    if not metadata:
        return _convert_plain(annotation, value, info)
    item = metadata[-1]

    def proceed(given: Any) -> Any:
        return _through(metadata[:-1], annotation, given, info)

    if is_same(item, SkipValidation):
        return value
    if is_a(item, Validator):
        return run_validator(item.func, item.mode, value, proceed, info)
    value = proceed(value)
    if is_a(item, BaseMetadata) and is_a(value, str):
        value = _rewrite_text(value, item.constraints(), "")
    if is_a(item, BaseMetadata) and is_a(value, (str, int, float, list, dict)):
        for name, bound in item.constraints().items():
            if name in _BOUNDS and bound is not None and not _BOUNDS[name](value, bound):
                raise invalid(f"breaks the bound `{name}`", info.field_name)
    return value


_BOUNDS: dict[str, Callable[[Any, Any], Any]] = {
    "gt": lambda value, bound: value > bound,
    "ge": lambda value, bound: value >= bound,
    "lt": lambda value, bound: value < bound,
    "le": lambda value, bound: value <= bound,
    "min_length": lambda value, bound: len(value) >= bound,
    "max_length": lambda value, bound: len(value) <= bound,
    "pattern": lambda value, bound: importlib.import_module("re").search(bound, value),
}


def run_validator(
    function: Any, mode: str, value: Any, proceed: Callable[[Any], Any], info: ValidationInfo
) -> Any:
    arguments = [proceed(value) if mode == "after" else value]
    if mode == "wrap":
        arguments.append(proceed)
    if _required_count(function) > len(arguments):
        arguments.append(info)
    try:
        result = function(*arguments)
    except ValidationError:
        raise
    except (ValueError, AssertionError) as error:
        raise invalid(str(error), info.field_name) from error
    return proceed(result) if mode == "before" else result


def _required_count(function: Any) -> int:
    if is_unknown(function) or not (inspect.isfunction(function) or inspect.ismethod(function)):
        return 0
    parameters = inspect.signature(function).parameters.values()
    positional = [p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    return len([p for p in positional if is_same(p.default, p.empty)])


def _rewrite_text(text: str, options: dict[str, Any], prefix: str) -> str:
    if options.get(prefix + "strip_whitespace"):
        text = text.strip()
    if options.get(prefix + "to_lower"):
        return text.lower()
    return text.upper() if options.get(prefix + "to_upper") else text


def _convert_plain(annotation: Any, value: Any, info: ValidationInfo) -> Any:
    if is_unknown(value) or is_unknown(annotation) or annotation is Any:
        return value
    origin = get_origin(annotation)
    members = get_args(annotation)
    if origin is Literal:
        if not any([member == value for member in members]):
            raise invalid("not one of the allowed values", info.field_name)
        return value
    if is_union(annotation):
        return _convert_union(members, value, info)
    target = origin or annotation
    if not isinstance(target, type):
        return value
    if target in (list, set, frozenset, tuple):
        if not isinstance(value, (list, set, frozenset, tuple)) and isinstance(
            value, (str, dict, int, NoneType)
        ):
            raise invalid(f"not a {target.__name__}", info.field_name)
        uniform = len(members) == 1 or len(members) == 2 and is_same(members[1], ...)
        items = [convert(members[0], item, info) if uniform else item for item in value]
        return items if target is list else target(items)
    if target is dict:
        if isinstance(value, (str, list, int, NoneType)):
            raise invalid("not a dictionary", info.field_name)
        if not members or is_same(members[1], Any):
            return value if isinstance(value, dict) else dict(value)
        return {
            convert(members[0], key, info): convert(members[1], item, info)
            for key, item in value.items()
        }
    return _convert_to_class(target, value, info)


def _convert_union(members: tuple[Any, ...], value: Any, info: ValidationInfo) -> Any:
    kind = type(value)
    if surely(kind in members):
        return convert(kind, value, info)
    for member in members:
        if not is_same(member, NoneType):
            try:
                return convert(member, value, info)
            except ValidationError:
                continue
    raise invalid("fits no member of the union", info.field_name)


def _convert_to_class(cls: Any, value: Any, info: ValidationInfo) -> Any:
    if hasattr(cls, "__pydantic_model__"):
        return cls.model_validate(value)
    if hasattr(cls, "__get_pydantic_core_schema__"):
        return unmodelled(f"the validation of {cls.__name__}")
    if issubclass(cls, Enum):
        member = _attempt(cls, value, info)
        return member.value if info.config.get("use_enum_values") else member
    if cls is str and isinstance(value, str):
        return _rewrite_text(value.value if isinstance(value, Enum) else value, info.config, "str_")
    if cls is bool and isinstance(value, (str, int)):
        truth = TRUTHS.get(str(value).lower())
        if truth is not None:
            return truth
    elif cls is int or cls is float:
        if isinstance(value, (str, int, float)) and not (
            cls is int and isinstance(value, float) and value % 1
        ):
            return _attempt(cls, value, info)
    elif cls is not str and cls is not bool and cls is not NoneType:
        return _convert_to_object(cls, value, info)
    raise invalid(f"not a valid {cls.__name__}", info.field_name)


def _convert_to_object(cls: Any, value: Any, info: ValidationInfo) -> Any:
    if hasattr(cls, "__pydantic_convert__"):
        return _attempt(cls.__pydantic_convert__, value, info)
    if isinstance(value, dict) and dataclasses.is_dataclass(cls):
        build: Any = cls
        return build(
            **{
                field.name: value[field.name]
                for field in dataclasses.fields(cls)
                if field.name in value
            }
        )
    if isinstance(value, (str, int, float)) and library_of(cls) in (
        "pathlib",
        "decimal",
        "uuid",
        "ipaddress",
    ):
        return _attempt(cls, value, info)
    if isinstance(value, (str, int, float)) and library_of(cls) == "datetime":
        return unmodelled("parsing a date")
    return value


def _attempt(make: Callable[[Any], Any], value: Any, info: ValidationInfo) -> Any:
    try:
        return make(value)
    except (ValueError, TypeError) as error:
        raise invalid(str(error), info.field_name) from error


def fill(model: Any, data: Any) -> None:
    """Sets the fields of a new model from its input."""
    cls = type(model)
    hooks = hooks_of(cls)
    config = cls.model_config
    if (
        config.get("str_strip_whitespace")
        or config.get("str_to_lower")
        or config.get("str_to_upper")
    ):
        config = {**config, "_rewrites": True}
    info = ValidationInfo({}, None, config)
    checks = [hook for hook in hooks if hook.kind == "model_validator"]
    for hook in reversed(checks):
        if hook.mode == "before":
            data = run_validator(getattr(cls, hook.name), "plain", data, _unchanged, info)
        elif hook.mode == "wrap":
            data = unmodelled("a wrapping model validator")
    values = _field_values(
        model, {"root": data} if cls.__pydantic_root_model__ else data, hooks, info
    )
    for hook in checks:
        if hook.mode == "values":
            values = run_validator(getattr(cls, hook.name), "plain", values, _unchanged, info)
    vars(model).update(values)
    set_private_attributes(model, hooks)
    model.model_post_init(None)
    for hook in checks:
        if hook.mode == "after":
            run_validator(getattr(cls, hook.name), "plain", model, _unchanged, info)


def set_private_attributes(model: Any, hooks: list[Hook]) -> None:
    for hook in hooks:
        if hook.kind == "private" and not hook.member.is_required():
            object.__setattr__(model, hook.name, hook.member.get_default(call_default_factory=True))


def _unchanged(value: Any) -> Any:
    return value


def _field_values(model: Any, data: Any, hooks: list[Hook], info: ValidationInfo) -> dict[str, Any]:
    cls = type(model)
    config = info.config
    by_name = config.get("populate_by_name") or config.get("validate_by_name")
    values, used, given = info.data, set(), set()
    is_plain = (
        is_a(data, dict)
        and not hooks
        and not config.get("validate_default")
        and not config.get("_rewrites")
    )
    for name, field in model_fields(cls).items():
        # Most fields are left out or need no conversion, and every listed tool passes through
        # several models.
        if is_plain and not is_given(field.validation_alias):
            value = data.get(name, PydanticUndefined)
            if is_same(value, PydanticUndefined):
                if (
                    is_same(field.default, None)
                    and not field.validate_default
                    and not is_given(field.default_factory)
                ):
                    values[name] = None
                    continue
            elif (
                is_unknown(value) or not field.metadata and _fits_as_it_is(field.annotation, value)
            ):
                values[name] = value
                used.add(name)
                given.add(name)
                continue
        if is_unknown(data):
            values[name] = data
            continue
        key, value = name, PydanticUndefined
        for path in alias_paths(field.validation_alias) if is_given(field.validation_alias) else ():
            key, value = path[0], _look_up(data, path)
            if not is_same(value, PydanticUndefined):
                break
        else:
            if (by_name or not is_given(field.validation_alias)) and isinstance(data, dict):
                key, value = name, data.get(name, PydanticUndefined)
        if not is_same(value, PydanticUndefined):
            used.add(key)
            given.add(name)
        validators = hooks and [hook for hook in hooks if hook.covers("field_validator", name)]
        if is_same(value, PydanticUndefined):
            if field.is_required():
                raise invalid(f"{cls.__name__} needs {name}", name, "missing")
            value = field.get_default(call_default_factory=True, validated_data=values)
            wanted = (
                field.validate_default
                if is_given(field.validate_default)
                else config.get("validate_default")
            )
            if not wanted and not (
                validators and any([hook.details.get("always") for hook in validators])
            ):
                values[name] = value
                continue
        info.field_name = name
        metadata = _field_metadata(cls, field, validators) if validators else field.metadata
        values[name] = convert(field.annotation, value, info, metadata)
    extra = None
    if config.get("extra") == "allow" and not is_unknown(data):
        extra = {key: value for key, value in data.items() if key not in used}
        values.update({key: value for key, value in extra.items() if key not in values})
    object.__setattr__(model, "__pydantic_extra__", extra)
    object.__setattr__(model, "__pydantic_fields_set__", given)
    return values


def _fits_as_it_is(annotation: Any, value: Any) -> bool:
    kind = type(value)
    if is_same(annotation, kind) or is_same(annotation, Any):
        return True
    return surely(kind in get_args(annotation)) and is_union(annotation)


def _look_up(data: Any, path: list[Any]) -> Any:
    for step in path:
        if isinstance(data, list) and isinstance(step, int) and step < len(data):
            data = data[step]
        elif isinstance(data, dict):
            data = data.get(step, PydanticUndefined)
        else:
            return PydanticUndefined
    return data


def _field_metadata(cls: type, field: FieldInfo, hooks: list[Hook]) -> list[Any]:
    metadata = list(field.metadata)
    for hook in hooks:
        function = getattr(cls, hook.name)
        validator = Validator(
            _adapt_old_style(function) if hook.details.get("old_style") else function
        )
        validator.mode = hook.mode
        metadata.append(validator)
    return metadata


def _adapt_old_style(function: Any) -> Callable[[Any, ValidationInfo], Any]:
    def call(value: Any, info: ValidationInfo) -> Any:
        wants_values = surely("values" in inspect.signature(function).parameters)
        return function(value, values=info.data) if wants_values else function(value)

    return call
