from typing import Any, get_args, get_type_hints

import _runtime
from _host import is_unknown

WRAPPER_ASSIGNMENTS = ("__module__", "__name__", "__qualname__", "__doc__", "__annotations__")
WRAPPER_UPDATES = ("__dict__",)


def update_wrapper(
    wrapper: Any, wrapped: Any, assigned: Any = WRAPPER_ASSIGNMENTS, updated: Any = WRAPPER_UPDATES
) -> Any:
    for name in assigned:
        if is_unknown(wrapped) or hasattr(wrapped, name):
            setattr(wrapper, name, getattr(wrapped, name))
    for name in updated:
        getattr(wrapper, name).update(getattr(wrapped, name, {}))
    wrapper.__wrapped__ = wrapped
    return wrapper


def wraps(wrapped: Any, assigned: Any = WRAPPER_ASSIGNMENTS, updated: Any = WRAPPER_UPDATES) -> Any:
    return lambda wrapper: update_wrapper(wrapper, wrapped, assigned, updated)


class partial:
    _is_function = True

    def __init__(self, func: Any, /, *args: Any, **keywords: Any) -> None:
        self.func, self.args, self.keywords = func, args, keywords

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        return self.func(*self.args, *args, **{**self.keywords, **keywords})

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(name)


_partial: Any = partial
_partial.__doc__ = _runtime.opaque("functools.partial.__doc__")


class partialmethod(partial):
    def __get__(self, instance: Any, owner: Any = None) -> Any:
        return (
            self if instance is None else partial(self.func, instance, *self.args, **self.keywords)
        )


class cached_property:
    def __init__(self, func: Any) -> None:
        self.func = func

    def __set_name__(self, owner: type, name: str) -> None:
        self.attrname = name

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        if instance is None:
            return self
        value = vars(instance)[self.attrname] = self.func(instance)
        return value


def cache(function: Any) -> Any:
    results: dict[Any, Any] = {}

    def cached(*args: Any, **options: Any) -> Any:
        if any([is_unknown(value) for value in (*args, *options.values())]):
            return function(*args, **options)
        key = (args, *options.items())
        if is_unknown(key in results) or key not in results:
            results[key] = function(*args, **options)
        return results[key]

    wrapper = update_wrapper(cached, function)
    wrapper.cache_clear = results.clear
    wrapper.cache_info = _runtime.opaque("functools.cache_info")
    return wrapper


def lru_cache(maxsize: Any = 128, typed: bool = False) -> Any:
    return cache(maxsize) if not is_unknown(maxsize) and callable(maxsize) else cache


def reduce(function: Any, items: Any, *initial: Any) -> Any:
    values = [*initial, *items]
    result = values[0]
    for item in values[1:]:
        result = function(result, item)
    return result


def total_ordering(cls: Any) -> Any:
    if "__lt__" in vars(cls) and "__le__" not in vars(cls):
        cls.__le__ = lambda self, other: self < other or self == other
    if "__gt__" in vars(cls) and "__ge__" not in vars(cls):
        cls.__ge__ = lambda self, other: self > other or self == other
    return cls


def cmp_to_key(compare: Any) -> Any:
    class Key:
        def __init__(self, value: Any) -> None:
            self.value = value

        def __lt__(self, other: "Key") -> Any:
            return compare(self.value, other.value) < 0

    return Key


def singledispatch(default: Any) -> Any:
    registry: dict[Any, Any] = {object: default}

    def register(kind: Any, function: Any = None) -> Any:
        if function is None and isinstance(kind, type):
            return lambda function: register(kind, function)
        if function is None:
            kind, function = list(get_type_hints(kind).values())[0], kind
        registry.update(dict.fromkeys(get_args(kind) or (kind,), function))
        return function

    def dispatched(value: Any, *args: Any, **options: Any) -> Any:
        return [registry[base] for base in type(value).__mro__ if base in registry][0](
            value, *args, **options
        )

    wrapper = update_wrapper(dispatched, default)
    wrapper.register = register
    return wrapper
