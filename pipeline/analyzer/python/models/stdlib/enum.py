from typing import Any

from _host import is_a, is_unknown


class auto:
    pass


class member:
    def __init__(self, value: Any) -> None:
        self.value = value


class nonmember(member):
    pass


def _is_member(name: str, value: Any) -> bool:
    if name.startswith("_") and (name.endswith("_") or "__" in name):
        return False
    return is_unknown(value) or not (hasattr(type(value), "__get__") or type(value) is nonmember)


class EnumType(type):
    _member_map_: dict[str, Any]
    _canonical_: list[Any]

    def __new__(cls, name: str, bases: Any, namespace: dict[str, Any], **options: Any) -> Any:
        values = {key: value for key, value in namespace.items() if _is_member(key, value)}
        rest = {
            key: it.value if type(it) is nonmember else it
            for key, it in namespace.items()
            if key not in values
        }
        made: Any = type.__new__(cls, name, bases, {**rest, "_member_map_": {}, "_canonical_": []})
        by_value: dict[Any, Any] = {}
        earlier: list[Any] = []
        for key, value in values.items():
            if not is_unknown(value) and type(value) is auto:
                value = made._generate_next_value_(key, 1, len(earlier), list(earlier))
            value = value.value if not is_unknown(value) and type(value) is member else value
            earlier.append(value)
            created = _new_member(made, key, value)
            is_simple = not is_unknown(created._value_) and isinstance(created._value_, (str, int))
            first = (
                by_value.setdefault(created._value_, created)
                if is_simple
                else _equal_member(made, created)
            )
            if first is created:
                made._canonical_.append(created)
            made._member_map_[key] = first
            if key not in ("name", "value"):
                setattr(made, key, first)
        return made

    def __call__(cls, value: Any, names: Any = None, **options: Any) -> Any:
        if names is not None and not cls._member_map_:
            return _from_names(cls, value, names, options)
        if is_unknown(value) or isinstance(value, cls):
            return value
        for candidate in cls._canonical_:
            if candidate._value_ == value:
                return candidate
        fallback: Any = cls
        found = fallback._missing_(value)
        if found is None:
            raise ValueError(f"{value!r} is not a valid {cls.__qualname__}")
        return found

    def __getattr__(cls, name: str) -> Any:
        if name not in vars(cls)["_member_map_"]:
            raise AttributeError(name)
        return cls._member_map_[name]

    def __getitem__(cls, name: str) -> Any:
        return cls._member_map_[name]

    def __iter__(cls) -> Any:
        return iter(cls._canonical_)

    def __len__(cls) -> int:
        return len(cls._canonical_)

    def __bool__(cls) -> bool:
        return True

    def __contains__(cls, value: Any) -> bool:
        return isinstance(value, cls) or value in [
            candidate._value_ for candidate in cls._canonical_
        ]

    def __repr__(cls) -> str:
        return f"<enum {cls.__name__!r}>"

    @property
    def __members__(cls) -> dict[str, Any]:
        return cls._member_map_

    @property
    def _member_names_(cls) -> list[str]:
        return [candidate._name_ for candidate in cls._canonical_]

    @property
    def _value2member_map_(cls) -> dict[Any, Any]:
        return {candidate._value_: candidate for candidate in cls._canonical_}


EnumMeta = EnumType


def _equal_member(cls: Any, created: Any) -> Any:
    for candidate in cls._canonical_:
        same = candidate._value_ == created._value_
        if not is_unknown(same) and same:
            return candidate
    return created


def _new_member(cls: Any, name: str, value: Any) -> Any:
    args = value if not is_unknown(value) and type(value) is tuple else (value,)
    is_plain = cls.__new__ is object.__new__ or is_unknown(value)
    created = object.__new__(cls) if is_plain else cls.__new__(cls, *args)
    if "_value_" not in vars(created):
        stored = [kind for kind in (str, int, float) if not is_plain and is_a(created, kind)]
        created._value_ = stored[0](*args) if stored else value
    created._name_ = name
    if cls.__init__ is not object.__init__:
        created.__init__(*args)
    return created


def _from_names(base: Any, name: str, names: Any, options: dict[str, Any]) -> Any:
    if isinstance(names, str):
        names = names.replace(",", " ").split()
    pairs = (
        names.items()
        if isinstance(names, dict)
        else [(it, auto()) if isinstance(it, str) else it for it in names]
    )
    if (
        options.get("start", 1) != 1
        and isinstance(names, (list, tuple))
        and isinstance(names[0], str)
    ):
        values: list[Any] = []
        for it in names:
            values.append(base._generate_next_value_(it, options["start"], len(values), values))
        pairs = list(zip(names, values, strict=True))
    bases = (options["type"], base) if options.get("type") else (base,)
    return EnumType(name, bases, {"__module__": options.get("module") or "__main__", **dict(pairs)})


class Enum(metaclass=EnumType):
    _name_: str
    _value_: Any

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[Any]) -> Any:
        return max(last_values) + 1 if last_values else start

    @classmethod
    def _missing_(cls, value: object) -> Any:
        return None

    @property
    def name(self) -> str:
        return self._name_

    @property
    def value(self) -> Any:
        return self._value_

    def __init_subclass__(cls, **options: Any) -> None:
        # A mixed-in type comes first among the bases, but does not decide how members are shown.
        for method in ("__str__", "__repr__", "__format__"):
            owners = [base for base in cls.__mro__ if not is_unknown(base) and method in vars(base)]
            setattr(
                cls,
                method,
                vars([base for base in owners if base.__module__ != "builtins"][0])[method],
            )

    def __str__(self) -> str:
        return f"{type(self).__name__}.{self._name_}"

    def __repr__(self) -> str:
        return f"<{type(self).__name__}.{self._name_}: {self._value_!r}>"

    def __format__(self, specification: str) -> str:
        return format(str(self), specification)


class ReprEnum(Enum):
    def __str__(self) -> str:
        return str(self._value_)

    def __format__(self, specification: str) -> str:
        return format(self._value_, specification)


class IntEnum(int, ReprEnum):
    pass


class StrEnum(str, ReprEnum):
    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[Any]) -> Any:
        return name.lower()


class Flag(Enum):
    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[Any]) -> Any:
        return 1 << max(last_values).bit_length() if last_values else start

    @classmethod
    def _missing_(cls, value: Any) -> Any:
        names = [
            flag._name_
            for flag in cls._canonical_
            if flag._value_ and flag._value_ & value == flag._value_
        ]
        return _new_member(cls, "|".join(names), value)

    def _combined(self, value: int) -> Any:
        cls: Any = type(self)
        return cls(value)

    def __or__(self, other: Any) -> Any:
        return self._combined(self._value_ | getattr(other, "_value_", other))

    def __and__(self, other: Any) -> Any:
        return self._combined(self._value_ & getattr(other, "_value_", other))

    def __contains__(self, other: Any) -> Any:
        return self._value_ & other._value_ == other._value_

    def __bool__(self) -> bool:
        return bool(self._value_)

    def __eq__(self, other: Any) -> Any:
        return self._value_ == (
            other._value_ if type(other) is type(self) else other if isinstance(self, int) else None
        )

    def __hash__(self) -> int:
        return hash(self._value_)


class IntFlag(int, ReprEnum, Flag):
    pass


def unique(enumeration: Any) -> Any:
    return enumeration
