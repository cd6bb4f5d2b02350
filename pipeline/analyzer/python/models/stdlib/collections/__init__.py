from typing import Any

import _runtime


def _unshown(self: object) -> Any:
    return _runtime.opaque(f"collections.{type(self).__name__}.__repr__")()


class OrderedDict(dict[Any, Any]):
    __repr__ = _unshown

    def move_to_end(self, key: Any, last: bool = True) -> None:
        entry = {key: self.pop(key)}
        entries = {**self, **entry} if last else {**entry, **self}
        self.clear()
        self.update(entries)

    def popitem(self, last: bool = True) -> tuple[Any, Any]:
        key = list(self)[-1 if last else 0]
        return key, self.pop(key)

    def copy(self) -> Any:
        return type(self)(self)


class defaultdict(dict[Any, Any]):
    __repr__ = _unshown

    def __init__(self, default_factory: Any = None, /, *args: Any, **entries: Any) -> None:
        super().__init__(*args, **entries)
        self.default_factory = default_factory

    def __missing__(self, key: Any) -> Any:
        if self.default_factory is None:
            raise KeyError(key)
        value = self[key] = self.default_factory()
        return value

    def copy(self) -> Any:
        return type(self)(self.default_factory, self)


class Counter(dict[Any, Any]):
    __repr__ = _unshown

    def __init__(self, source: Any = (), /, **counts: int) -> None:
        self.update(source, **counts)

    def update(self, source: Any = (), /, **counts: Any) -> None:
        pairs = source.items() if isinstance(source, dict) else [(item, 1) for item in source]
        for key, count in [*pairs, *counts.items()]:
            self[key] += count

    def subtract(self, source: Any = (), /, **counts: Any) -> None:
        self.update({key: -count for key, count in Counter(source, **counts).items()})

    def copy(self) -> Any:
        return type(self)(self)

    def _combined(self, other: Any, combine: Any) -> Any:
        counts = {key: combine(self[key], other[key]) for key in [*self, *other]}
        return Counter({key: count for key, count in counts.items() if count > 0})

    def __or__(self, other: Any) -> Any:
        return self._combined(other, max) if isinstance(other, Counter) else {**self, **other}

    def __ior__(self, other: Any) -> Any:
        counts = self._combined(Counter(other), max)
        self.clear()
        self.update(counts)
        return self

    def __missing__(self, key: Any) -> int:
        return 0

    def most_common(self, n: int | None = None) -> list[Any]:
        return sorted(self.items(), key=lambda entry: entry[1], reverse=True)[:n]

    def total(self) -> Any:
        return sum(self.values())


class deque(list[Any]):
    __repr__ = _unshown

    def __init__(self, iterable: Any = (), maxlen: int | None = None) -> None:
        self.maxlen = maxlen
        self.extend(iterable)

    def append(self, item: Any) -> None:
        self.extend([item])

    def extend(self, items: Any) -> None:
        super().extend(items)
        if self.maxlen is not None:
            super().__delitem__(slice(max(len(self) - self.maxlen, 0)))

    def appendleft(self, item: Any) -> None:
        self.insert(0, item)
        if self.maxlen is not None:
            super().__delitem__(slice(self.maxlen, None))

    def popleft(self) -> Any:
        return self._take(0)

    def pop(self) -> Any:  # type: ignore[override]
        return self._take(-1)

    def _take(self, position: int) -> Any:
        if not self:
            raise IndexError("pop from an empty deque")
        return super().pop(position)

    def clear(self) -> None:
        super().__init__()

    def __getitem__(self, position: Any) -> Any:
        return super().__getitem__(position + 0)

    def __setitem__(self, position: Any, item: Any) -> None:
        super().__setitem__(position + 0, item)

    def __delitem__(self, position: Any) -> None:
        super().__delitem__(position + 0)

    def extendleft(self, items: Any) -> None:
        for item in items:
            self.appendleft(item)

    def rotate(self, n: int = 1) -> None:
        if self:
            cut = -n % len(self)
            items = list(self)
            super().__init__(items[cut:] + items[:cut])


def __getattr__(name: str) -> Any:
    if name == "ChainMap":
        return _runtime.import_module("collections._chain").ChainMap
    return _runtime.opaque("collections." + name)


class _NamedTuple(tuple[Any, ...]):
    _fields: tuple[str, ...]
    _field_defaults: dict[str, Any]

    def __new__(cls, *args: Any, **named: Any) -> Any:
        given = {**cls._field_defaults, **dict(zip(cls._fields, args, strict=False)), **named}
        if len(given) != len(cls._fields) or len(args) > len(cls._fields):
            raise TypeError(f"{cls.__name__}() takes the fields {cls._fields}")
        return tuple.__new__(cls, [given[field] for field in cls._fields])

    @classmethod
    def _make(cls, items: Any) -> Any:
        return cls(*items)

    def _asdict(self) -> dict[str, Any]:
        return dict(zip(self._fields, self, strict=True))

    def _replace(self, **changes: Any) -> Any:
        return type(self)(**{**self._asdict(), **changes})

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}("
            f"{', '.join([f'{name}={it!r}' for name, it in self._asdict().items()])})"
        )


def _tuple_class(
    name: str, fields: tuple[str, ...], defaults: list[Any], members: dict[str, Any]
) -> type:
    def getter(position: int) -> property:
        return property(lambda self: tuple.__getitem__(self, position))

    own = {
        "_fields": fields,
        "__match_args__": fields,
        **{field: getter(at) for at, field in enumerate(fields)},
    }
    own["_field_defaults"] = dict(zip(fields[len(fields) - len(defaults) :], defaults, strict=True))
    return type(name, (_NamedTuple,), {"__module__": "__main__", **own, **members})


def namedtuple(typename: str, field_names: Any, *, defaults: Any = None, **options: Any) -> type:
    fields = field_names.replace(",", " ").split() if isinstance(field_names, str) else field_names
    return _tuple_class(
        typename,
        tuple(fields),
        list(defaults or ()),
        {"__doc__": f"{typename}({', '.join(fields)})"},
    )
