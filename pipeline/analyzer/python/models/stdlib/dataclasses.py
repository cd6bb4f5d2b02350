from typing import Any, ClassVar, get_origin

from _host import is_unknown, unknown


class _Marker:
    pass


MISSING: Any = _Marker()
KW_ONLY: Any = _Marker()


class FrozenInstanceError(AttributeError):
    pass


class InitVar:
    def __init__(self, type: Any) -> None:
        self.type = type

    def __class_getitem__(cls, type: Any) -> Any:
        return cls(type)


class Field:
    name: Any = None
    type: Any = None
    _role = "field"

    def __init__(
        self,
        *,
        default: Any = MISSING,
        default_factory: Any = MISSING,
        init: bool = True,
        repr: bool = True,
        hash: bool | None = None,
        compare: bool = True,
        metadata: Any = None,
        kw_only: Any = MISSING,
        doc: str | None = None,
    ) -> None:
        self.default, self.default_factory, self.metadata = default, default_factory, metadata or {}
        self.init, self.repr, self.hash, self.compare, self.kw_only = (
            init,
            repr,
            hash,
            compare,
            kw_only,
        )


def field(**options: Any) -> Any:
    return Field(**options)


def _is_missing(value: Any) -> bool:
    return not is_unknown(value) and value is MISSING


def _role_of(annotation: Any) -> str:
    if is_unknown(annotation):
        return "field"
    if type(annotation) is str:
        name = annotation.partition("[")[0].rpartition(".")[2]
        return name if name in ("ClassVar", "InitVar", "KW_ONLY") else "field"
    if annotation is ClassVar or get_origin(annotation) is ClassVar:
        return "ClassVar"
    if annotation is InitVar or type(annotation) is InitVar:
        return "InitVar"
    return "KW_ONLY" if annotation is KW_ONLY else "field"


def _collect(cls: Any, kw_only: bool) -> dict[str, Field]:
    found: dict[str, Field] = {}
    for base in cls.__mro__[:0:-1]:
        if not is_unknown(base):
            found.update(vars(base).get("__dataclass_fields__", {}))
    for name, annotation in vars(cls).get("__annotations__", {}).items():
        role = _role_of(annotation)
        if role == "KW_ONLY":
            kw_only = True
            continue
        default = (
            getattr(cls, name)
            if any([name in vars(it) for it in cls.__mro__ if not is_unknown(it)])
            else MISSING
        )
        if is_unknown(default) or type(default) is not Field:
            entry = Field(default=default)
        else:
            entry = default
            if _is_missing(entry.default):
                delattr(cls, name)
            else:
                setattr(cls, name, entry.default)
        entry.name, entry.type, entry._role = name, annotation, role
        entry.kw_only = kw_only if entry.kw_only is MISSING else entry.kw_only
        found[name] = entry
    return found


def _initializer(cls: Any, entries: list[Field]) -> Any:
    positional = [entry.name for entry in entries if entry.init and not entry.kw_only]
    accepted = {entry.name for entry in entries if entry.init}

    def __init__(self: Any, /, *args: Any, **given: Any) -> None:
        if args:
            given.update(zip(positional, args, strict=False))
        if len(args) > len(positional) or not accepted.issuperset(given):
            raise TypeError(f"{cls.__name__}() got an unexpected argument")
        handed_on = []
        for entry in entries:
            if entry.name in given:
                value = given[entry.name]
            elif not _is_missing(entry.default_factory):
                value = entry.default_factory()
            elif not _is_missing(entry.default):
                value = entry.default
            elif entry.init:
                raise TypeError(f"{cls.__name__}() missing required argument '{entry.name}'")
            else:
                continue
            if entry._role == "InitVar":
                handed_on.append(value)
            else:
                object.__setattr__(self, entry.name, value)
        if post_init:
            self.__post_init__(*handed_on)

    post_init = hasattr(cls, "__post_init__")
    made: Any = __init__
    made._dataclass_entries = entries
    return made


def _compared(instance: Any) -> tuple[Any, ...]:
    return tuple([getattr(instance, entry.name) for entry in fields(instance) if entry.compare])


def _shown(self: Any) -> str:
    parts = [f"{entry.name}={getattr(self, entry.name)!r}" for entry in fields(self) if entry.repr]
    return f"{type(self).__qualname__}({', '.join(parts)})"


def _equal(self: Any, other: Any) -> Any:
    return _compared(self) == _compared(other) if type(other) is type(self) else NotImplemented


def _refusal(cls: Any) -> Any:
    def refuse(self: Any, name: str, *value: Any) -> None:
        if type(self) is cls or name in cls.__dataclass_fields__:
            raise FrozenInstanceError(f"cannot assign to field {name!r}")
        (object.__setattr__ if value else object.__delattr__)(self, name, *value)

    return refuse


class _Options:
    def __init__(self, options: dict[str, Any]) -> None:
        vars(self).update(
            {"init": True, "repr": True, "eq": True, "order": False, "frozen": False, **options}
        )


def dataclass(cls: Any = None, /, **options: Any) -> Any:
    if cls is None:
        return lambda cls: dataclass(cls, **options)
    cls.__dataclass_fields__ = _collect(cls, options.get("kw_only", False))
    is_undocumented = not is_unknown(cls.__doc__) and not cls.__doc__
    cls.__dataclass_params__ = _Options({**options, "_generates_doc": is_undocumented})
    if is_undocumented:
        cls.__doc__ = unknown(
            "unmodelled_feature", "the docstring that a dataclass is given is not modelled"
        )
    entries = [entry for entry in cls.__dataclass_fields__.values() if entry._role != "ClassVar"]
    methods: dict[str, Any] = {
        "__match_args__": tuple([it.name for it in entries if it.init and not it.kw_only])
    }
    if options.get("init", True):
        methods["__init__"] = _initializer(cls, entries)
    if options.get("repr", True):
        methods["__repr__"] = _shown
    if options.get("eq", True):
        methods["__eq__"] = _equal
    if options.get("order"):
        methods["__lt__"] = lambda self, other: _compared(self) < _compared(other)
        methods["__le__"] = lambda self, other: _compared(self) <= _compared(other)
    if options.get("frozen"):
        methods["__setattr__"] = methods["__delattr__"] = _refusal(cls)
    if options.get("unsafe_hash") or options.get("frozen") and options.get("eq", True):
        methods["__hash__"] = lambda self: hash(_compared(self))
    elif options.get("eq", True):
        methods["__hash__"] = None
    for name, method in methods.items():
        if name not in vars(cls):
            setattr(cls, name, method)
    return cls


def is_dataclass(obj: Any) -> bool:
    cls = obj if isinstance(obj, type) else type(obj)
    return any(
        ["__dataclass_fields__" in vars(base) for base in cls.__mro__ if not is_unknown(base)]
    )


def fields(class_or_instance: Any) -> tuple[Any, ...]:
    if not hasattr(class_or_instance, "__dataclass_fields__"):
        raise TypeError("must be called with a dataclass type or instance")
    return tuple(
        [
            entry
            for entry in class_or_instance.__dataclass_fields__.values()
            if entry._role == "field"
        ]
    )


def _plain(value: Any, build: Any) -> Any:
    if is_unknown(value) or isinstance(value, type):
        return value
    if is_dataclass(value):
        return build(
            [(entry.name, _plain(getattr(value, entry.name), build)) for entry in fields(value)]
        )
    if type(value) in (list, tuple):
        return type(value)([_plain(item, build) for item in value])
    return (
        {key: _plain(item, build) for key, item in value.items()}
        if isinstance(value, dict)
        else value
    )


def asdict(obj: Any, *, dict_factory: Any = dict) -> Any:
    return _plain(obj, dict_factory)


def astuple(obj: Any) -> Any:
    return _plain(obj, lambda pairs: tuple([value for _, value in pairs]))


def replace(obj: Any, /, **changes: Any) -> Any:
    return type(obj)(
        **{
            **{entry.name: getattr(obj, entry.name) for entry in fields(obj) if entry.init},
            **changes,
        }
    )


def make_dataclass(
    cls_name: str, fields: Any, *, bases: Any = (), namespace: Any = None, **options: Any
) -> Any:
    entries: list[Any] = [(entry, Any) if isinstance(entry, str) else entry for entry in fields]
    members = {
        "__module__": "__main__",
        "__annotations__": {entry[0]: entry[1] for entry in entries},
    }
    defaults = {entry[0]: entry[2] for entry in entries if len(entry) > 2}
    return dataclass(type(cls_name, bases, {**(namespace or {}), **members, **defaults}), **options)
