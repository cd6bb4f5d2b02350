from typing import Any

import _runtime
from _host import is_unknown


class chain:
    def __new__(cls, *iterables: Any) -> Any:
        return cls.from_iterable(iterables)

    @staticmethod
    def from_iterable(iterables: Any) -> Any:
        return (item for iterable in iterables for item in iterable)


class count:
    def __init__(self, start: Any = 0, step: Any = 1) -> None:
        self._next, self._step = start, step

    def __iter__(self) -> Any:
        return self

    def __next__(self) -> Any:
        current, self._next = self._next, self._next + self._step
        return current


def repeat(object: Any, times: int | None = None) -> Any:
    return (object for _ in (count() if times is None else range(times)))


def cycle(iterable: Any) -> Any:
    items = list(iterable)
    while items:
        yield from items


def islice(iterable: Any, *bounds: Any) -> Any:
    wanted = slice(*bounds)
    if wanted.stop is None or is_unknown(wanted.stop):
        return iter(list(iterable)[wanted])
    source, end = iter(iterable), object()
    taken: list[Any] = []
    while len(taken) < wanted.stop and (item := next(source, end)) is not end:
        taken.append(item)
    return iter(taken[wanted])


def product(*iterables: Any, repeat: int = 1) -> Any:
    rows: list[tuple[Any, ...]] = [()]
    for column in [list(iterable) for iterable in iterables] * repeat:
        rows = [(*row, item) for row in rows for item in column]
    return iter(rows)


def combinations(iterable: Any, r: int) -> Any:
    items = list(iterable)
    if r == 0:
        return iter([()])
    return (
        (item, *rest)
        for at, item in enumerate(items)
        for rest in combinations(items[at + 1 :], r - 1)
    )


def starmap(function: Any, iterable: Any) -> Any:
    return (function(*args) for args in iterable)


def filterfalse(predicate: Any, iterable: Any) -> Any:
    return (item for item in iterable if not (predicate or bool)(item))


def takewhile(predicate: Any, iterable: Any) -> Any:
    for item in iterable:
        if not predicate(item):
            return
        yield item


def dropwhile(predicate: Any, iterable: Any) -> Any:
    items = list(iterable)
    return iter(items[len(list(takewhile(predicate, items))) :])


def zip_longest(*iterables: Any, fillvalue: Any = None) -> Any:
    columns = [list(iterable) for iterable in iterables]
    length = max([len(column) for column in columns], default=0)
    if is_unknown(length):
        return _runtime.derived(length, object)
    return zip(*[column + [fillvalue] * (length - len(column)) for column in columns], strict=True)


def pairwise(iterable: Any) -> Any:
    items = list(iterable)
    return zip(items, items[1:], strict=False)


def groupby(iterable: Any, key: Any = None) -> Any:
    groups: list[tuple[Any, list[Any]]] = []
    for item in iterable:
        name = item if key is None else key(item)
        if not groups or groups[-1][0] != name:
            groups.append((name, []))
        groups[-1][1].append(item)
    return ((name, iter(items)) for name, items in groups)
