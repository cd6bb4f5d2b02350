import json
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar, get_args

from _host import is_unknown
from pydantic_core import PydanticUndefined

from ._collect import model_fields
from ._hints import display
from ._serialization import Serializer
from ._unknowns import is_a, is_same, is_subclass, unmodelled
from ._validation import fill, invalid, set_private_attributes
from .fields import FieldInfo
from .functional_validators import hooks_of


class _Fields:
    """`model_fields`, on the class and on its instances."""

    def __get__(self, instance: Any, owner: type) -> dict[str, FieldInfo]:
        return model_fields(owner)


def _own_config(cls: type) -> dict[str, Any]:
    old_style = vars(cls).get("Config")
    if old_style is None:
        return dict(vars(cls).get("model_config", {}))
    bases = reversed(old_style.__mro__)
    return {
        name: value
        for base in bases
        for name, value in vars(base).items()
        if not name.startswith("__")
    }


def _set_when_frozen(model: Any, name: str, value: Any) -> None:
    if name in vars(model) and not name.startswith("_") and model.model_config["frozen"]:
        raise invalid("the instance is frozen", name)
    object.__setattr__(model, name, value)


class BaseModel:
    if TYPE_CHECKING:
        model_config: ClassVar[dict[str, Any]]
        __pydantic_extra__: dict[str, Any] | None
        __pydantic_fields_set__: set[str]

    model_config = {}
    model_fields = __pydantic_fields__ = __fields__ = _Fields()
    __pydantic_model__ = True
    __pydantic_root_model__ = False

    def __init_subclass__(cls, **options: Any) -> None:
        config: dict[str, Any] = {}
        for base in cls.__bases__:
            if not is_unknown(base):
                config.update(getattr(base, "model_config", {}))
        cls.model_config = {**config, **_own_config(cls), **options}
        if is_same(cls.model_config.get("frozen"), True) and "__setattr__" not in vars(cls):
            frozen: Any = cls
            frozen.__setattr__ = _set_when_frozen
        super().__init_subclass__()
        parent: Any = super(cls, cls)
        parent.__pydantic_init_subclass__()

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        pass

    def __class_getitem__(cls, item: Any) -> Any:
        if is_unknown(item):
            return item
        arguments = item if isinstance(item, tuple) else (item,)
        if len(arguments) == len(getattr(cls, "__parameters__", ())) and all(
            [
                is_same(given, own)
                for given, own in zip(arguments, vars(cls).get("__parameters__", ()), strict=False)
            ]
        ):
            return cls
        shown = ", ".join([display(argument) for argument in arguments])
        members = {"__module__": cls.__module__, "__pydantic_generic__": (cls, arguments)}
        specific: Any = type(cls.__name__, (cls,), members)
        specific.__pydantic_name__ = cls.__name__ + "[" + shown + "]"
        specific.__parameters__ = tuple(
            [variable for argument in arguments for variable in _variables_in(argument)]
        )
        return specific

    def __init__(self, /, **data: Any) -> None:
        fill(self, data)

    def model_post_init(self, context: Any, /) -> None:
        pass

    @property
    def model_extra(self) -> dict[str, Any] | None:
        return self.__pydantic_extra__

    @property
    def model_fields_set(self) -> set[str]:
        return self.__pydantic_fields_set__

    @classmethod
    def model_validate(cls, obj: Any, **options: Any) -> Any:
        if is_unknown(obj) or isinstance(obj, vars(cls).get("__pydantic_generic__", (cls,))[0]):
            return obj
        if not isinstance(obj, dict) and not cls.__pydantic_root_model__:
            if options.get("from_attributes") or cls.model_config.get("from_attributes"):
                obj = {name: getattr(obj, name) for name in model_fields(cls) if hasattr(obj, name)}
            elif not any([hook.kind == "model_validator" for hook in hooks_of(cls)]):
                raise invalid(f"not a valid {cls.__name__}")
        elif not cls.__pydantic_root_model__ and cls.__init__ is not BaseModel.__init__:
            return cls(**obj)
        model = object.__new__(cls)
        fill(model, obj)
        return model

    @classmethod
    def model_validate_json(cls, json_data: str, **options: Any) -> Any:
        return cls.model_validate(json.loads(json_data))

    @classmethod
    def model_construct(cls, _fields_set: set[str] | None = None, **values: Any) -> Self:
        model = object.__new__(cls)
        for name, field in model_fields(cls).items():
            key = field.alias if field.alias in values else name
            if key in values or not field.is_required():
                setattr(
                    model,
                    name,
                    values[key] if key in values else field.get_default(call_default_factory=True),
                )
        model.__pydantic_extra__ = None
        model.__pydantic_fields_set__ = _fields_set or set(values)
        set_private_attributes(model, hooks_of(cls))
        return model

    def model_copy(self, *, update: dict[str, Any] | None = None, deep: bool = False) -> Self:
        twin = object.__new__(type(self))
        values = {**vars(self), **(update or {})}
        vars(twin).update(_deep_copy(values) if deep else values)
        if update and self.__pydantic_extra__ is not None:
            added = {
                name: value
                for name, value in update.items()
                if name not in model_fields(type(self))
            }
            twin.__pydantic_extra__ = {**self.__pydantic_extra__, **added}
        return twin

    def model_dump(
        self, *, mode: str = "python", include: Any = None, exclude: Any = None, **options: Any
    ) -> dict[str, Any]:
        wanted = ("by_alias", "exclude_none", "exclude_unset", "exclude_defaults")
        plain = Serializer(
            mode, **{name: value for name, value in options.items() if name in wanted}
        ).dump(self)
        if (
            isinstance(include, dict)
            or isinstance(exclude, dict)
            or (include or exclude)
            and options.get("by_alias")
        ):
            plain = unmodelled("this use of `include` or `exclude`")
        elif include is not None or exclude:
            kept = [
                name
                for name in plain
                if (include is None or name in include) and name not in (exclude or ())
            ]
            plain = {name: plain[name] for name in kept}
        dumped: dict[str, Any] = plain
        return dumped

    def model_dump_json(self, *, indent: int | None = None, **options: Any) -> str:
        separators = (",", ":") if indent is None else (",", ": ")
        plain = self.model_dump(mode="json", **options)
        return json.dumps(plain, indent=indent, separators=separators, ensure_ascii=False)

    @classmethod
    def model_json_schema(
        cls,
        by_alias: bool = True,
        ref_template: str = "#/$defs/{model}",
        schema_generator: Any = None,
        mode: str = "validation",
        **options: Any,
    ) -> Any:
        from .type_adapter import TypeAdapter

        return TypeAdapter(cls).json_schema(
            by_alias=by_alias,
            ref_template=ref_template,
            schema_generator=schema_generator,
            mode=mode,
            **options,
        )

    @classmethod
    def model_rebuild(cls, **options: Any) -> None:
        pass

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, BaseModel) or type(self) is not type(other):
            return False
        return all(
            [getattr(self, name) == getattr(other, name) for name in model_fields(type(self))]
        )

    def __hash__(self) -> int:
        return hash(type(self))

    def __iter__(self) -> Any:
        names = [*model_fields(type(self)), *(self.__pydantic_extra__ or {})]
        return iter([(name, getattr(self, name)) for name in names])

    def __repr__(self) -> Any:
        return unmodelled("the text form of a model")

    # The names that pydantic 1 used.

    @classmethod
    def schema(cls, by_alias: bool = True, ref_template: str = "#/$defs/{model}") -> Any:
        return cls.model_json_schema(by_alias=by_alias, ref_template=ref_template)

    @classmethod
    def schema_json(cls, *, by_alias: bool = True, **options: Any) -> str:
        return json.dumps(cls.model_json_schema(by_alias=by_alias), **options)

    @classmethod
    def parse_obj(cls, obj: Any) -> Any:
        return cls.model_validate(obj)

    @classmethod
    def update_forward_refs(cls, **names: Any) -> None:
        pass

    construct = model_construct
    copy = model_copy
    if not TYPE_CHECKING:
        json = model_dump_json
        dict = model_dump


def _variables_in(annotation: Any) -> list[Any]:
    if is_unknown(annotation) or isinstance(annotation, TypeVar):
        return [] if is_unknown(annotation) else [annotation]
    if is_subclass(annotation, BaseModel):
        return list(getattr(annotation, "__parameters__", ()))
    return [variable for member in get_args(annotation) for variable in _variables_in(member)]


def _deep_copy(value: Any) -> Any:
    if is_a(value, BaseModel):
        return value.model_copy(deep=True)
    if is_a(value, dict):
        return {key: _deep_copy(item) for key, item in value.items()}
    if is_a(value, list):
        return [_deep_copy(item) for item in value]
    return set(value) if is_a(value, set) else value


RootModelRootType = TypeVar("RootModelRootType")


class RootModel(BaseModel, Generic[RootModelRootType]):
    __pydantic_root_model__ = True

    root: RootModelRootType

    def __init__(self, /, root: Any = PydanticUndefined, **data: Any) -> None:
        fill(self, data or root)


def create_model(
    model_name: str,
    /,
    *,
    __config__: dict[str, Any] | None = None,
    __doc__: str | None = None,
    __base__: Any = BaseModel,
    __module__: str = "__main__",
    __validators__: dict[str, Any] | None = None,
    __cls_kwargs__: dict[str, Any] | None = None,
    **definitions: Any,
) -> Any:
    members: dict[str, Any] = {"__annotations__": {}, "__doc__": __doc__, "__module__": __module__}
    members["model_config"] = {**(__config__ or {}), **(__cls_kwargs__ or {})}
    for name, definition in definitions.items():
        if is_a(definition, tuple):
            members["__annotations__"][name], members[name] = definition
        else:
            members["__annotations__"][name] = definition
    bases = __base__ if isinstance(__base__, tuple) else (__base__ or BaseModel,)
    model: Any = type(
        "Model" if is_unknown(model_name) else model_name,
        bases,
        {**members, **(__validators__ or {})},
    )
    model.__pydantic_name__ = model_name
    return model
