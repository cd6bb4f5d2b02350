"""The built-ins that the interpreter does not provide itself."""

import _runtime
from _host import is_unknown as _is_unknown
from _host import read_request as _read_request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MISSING: "Any" = object()
_classes = _runtime.classes
IOError = EnvironmentError = OSError
globals()["__debug__"] = True


def _extends(*built_ins: type) -> "Any":
    def extend(members: type) -> None:
        for built_in in built_ins:
            _runtime.extend(built_in, members)

    return extend


def _later(module: str, name: str) -> "Any":
    """A function whose module is loaded only if it is called."""
    return lambda *args, **options: getattr(_runtime.import_module(module), name)(*args, **options)


def _rare(built_in: type, names: str) -> None:
    members = {name: _later("_methods", built_in.__name__ + "_" + name) for name in names.split()}
    _runtime.extend(built_in, type("members", (), members))


_rare(
    str, "center ljust rjust zfill index rindex translate swapcase istitle isidentifier isdecimal"
)
_rare(
    bytes,
    "__add__ __mul__ hex startswith endswith strip lstrip rstrip replace split "
    "splitlines join lower upper find",
)
_rare(
    bytes,
    "count partition rpartition removeprefix removesuffix rfind rsplit isdigit isalpha isascii",
)
_rare(int, "bit_length is_integer to_bytes from_bytes bit_count as_integer_ratio conjugate")
_rare(float, "is_integer hex fromhex as_integer_ratio conjugate")
_rare(dict, "popitem")
open = _later("io", "open")
ascii, bin, hex, oct, round, pow = [
    _later("_methods", name) for name in "ascii bin hex oct round pow".split()
]
bytearray, memoryview, complex, help, breakpoint = [
    _runtime.opaque(name) for name in "bytearray memoryview complex help breakpoint".split()
]


@_extends(type)
class _Type:
    def __repr__(self: "Any") -> str:
        return f"<class '{_type_name(self)}'>"

    def mro(self: "Any") -> "Any":
        return list(self.__mro__)


def _type_name(value: "Any") -> str:
    if isinstance(value, type):
        return (
            value.__qualname__
            if value.__module__ == "builtins"
            else f"{value.__module__}.{value.__qualname__}"
        )
    return "..." if value is ... else repr(value)


@_extends(BaseException)
class _Exception:
    args: "Any" = ()
    __cause__ = __context__ = None
    __traceback__ = _runtime.opaque("traceback.TracebackType")()

    def __new__(cls, *args: "Any", **options: "Any") -> "Any":
        error = object.__new__(cls)
        error.args = args
        return error

    def __init__(self, *args: "Any", **options: "Any") -> None:
        self.args = args

    def __str__(self) -> str:
        if len(self.args) == 1:
            return repr(self.args[0]) if isinstance(self, KeyError) else str(self.args[0])
        if isinstance(self, (OSError, UnicodeError, SyntaxError)) and self.args:
            return str(_runtime.opaque("traceback.format_exception_only")())
        return str(self.args) if self.args else ""

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join([repr(argument) for argument in self.args])})"

    def with_traceback(self, traceback: object) -> "Any":
        return self

    def add_note(self, note: str) -> None:
        self.__notes__ = [*vars(self).get("__notes__", ()), note]


@_extends(property)
class _Property:
    def __init__(
        self, fget: "Any" = None, fset: "Any" = None, fdel: "Any" = None, doc: "Any" = None
    ) -> None:
        self.fget, self.fset, self.fdel = fget, fset, fdel
        if doc is not None:
            self.__doc__ = doc

    def __get__(self, instance: "Any", owner: "Any" = None) -> "Any":
        return self if instance is None else self.fget(instance)

    def __set__(self, instance: "Any", value: "Any") -> None:
        if self.fset is None:
            raise AttributeError("the property has no setter")
        self.fset(instance, value)

    def __delete__(self, instance: "Any") -> None:
        if self.fdel is None:
            raise AttributeError("the property has no deleter")
        self.fdel(instance)

    def getter(self, fget: "Any") -> "Any":
        return type(self)(fget, self.fset, self.fdel)

    def setter(self, fset: "Any") -> "Any":
        return type(self)(self.fget, fset, self.fdel)

    def deleter(self, fdel: "Any") -> "Any":
        return type(self)(self.fget, self.fset, fdel)


@_extends(StopIteration, SystemExit)
class _Ending:
    @property
    def value(self: "Any") -> "Any":
        return self.args[0] if self.args else None

    code = value


@_extends(staticmethod, classmethod)
class _MethodWrapper:
    def __init__(self, function: "Any") -> None:
        self.__func__ = function

    def __get__(self, instance: "Any", owner: "Any" = None) -> "Any":
        is_static = isinstance(self, staticmethod)
        return self.__func__ if is_static else self.__func__.__get__(owner or type(instance))

    def __getattr__(self, name: str) -> "Any":
        return self.__func__ if name == "__wrapped__" else getattr(self.__func__, name)


@_extends(staticmethod)
class _StaticMethod:
    def __call__(self: "Any", *args: "Any", **options: "Any") -> "Any":
        return self.__func__(*args, **options)


@_extends(_classes["function"])
class _Function:
    __new__ = _later("_language", "new_function")

    def __get__(self, instance: "Any", owner: "Any" = None) -> "Any":
        return self if instance is None else _classes["method"](self, instance)

    def __call__(self, *args: "Any", **options: "Any") -> "Any":
        return self(*args, **options)


@_extends(type(...))
class _Ellipsis:
    def __repr__(self) -> str:
        return "Ellipsis"


@_extends(slice)
class _Slice:
    def __init__(self, *bounds: "Any") -> None:
        self.start, self.stop, self.step = (
            (None, bounds[0], None) if len(bounds) == 1 else (*bounds, None)[:3]
        )

    def __eq__(self: "Any", other: "Any") -> "Any":
        return type(other) is slice and vars(self) == vars(other)

    def __repr__(self) -> str:
        return f"slice({self.start!r}, {self.stop!r}, {self.step!r})"


@_extends(_classes["module"])
class _Module:
    def __new__(cls, name: str, doc: "Any" = None) -> "Any":
        return _runtime.new_module(name)


@_extends(_classes["generator"])
class _Generator:
    def close(self) -> None:
        try:
            has_ended = _runtime.finish(self, GeneratorExit())
        except GeneratorExit:
            return
        if not has_ended:
            raise RuntimeError("generator ignored GeneratorExit")

    async def aclose(self) -> None:
        self.close()


@_extends(_classes["coroutine"])
class _Coroutine:
    def close(self) -> None:
        pass

    def __await__(self) -> "Any":
        return self

    def send(self, value: object) -> "Any":
        return _runtime.unfollowed("driving a coroutine by hand")

    throw = send


@_extends(_classes["GenericAlias"])
class _GenericAlias:
    def __init__(self, origin: "Any", args: "Any") -> None:
        self.__origin__, self.__args__ = origin, args if isinstance(args, tuple) else (args,)

    def __call__(self, *args: "Any", **options: "Any") -> "Any":
        return self.__origin__(*args, **options)

    def __mro_entries__(self, bases: "Any") -> "Any":
        return (self.__origin__,)

    def __getitem__(self, arguments: "Any") -> "Any":
        return _runtime.import_module("typing")._subscript(self, arguments)

    def __getattr__(self, name: str) -> "Any":
        if name == "__parameters__":
            return _runtime.import_module("typing")._variables_in(self.__args__)
        return getattr(self.__origin__, name)

    def __eq__(self, other: "Any") -> "Any":
        return (
            type(other) is type(self)
            and self.__origin__ is other.__origin__
            and self.__args__ == other.__args__
        )

    def __hash__(self) -> int:
        return hash(self.__origin__) ^ hash(tuple([id(member) for member in self.__args__]))

    def __repr__(self) -> str:
        return (
            f"{_type_name(self.__origin__)}["
            f"{', '.join([_type_name(member) for member in self.__args__])}]"
        )


@_extends(_classes["UnionType"])
class _Union:
    def __getitem__(self, arguments: "Any") -> "Any":
        return _runtime.import_module("typing")._subscript(self, arguments)

    def __eq__(self: "Any", other: "Any") -> "Any":
        members = other.__args__ if type(other) is type(self) else ()
        return len(members) == len(self.__args__) and all(
            [member in members for member in self.__args__]
        )

    def __hash__(self: "Any") -> int:
        return hash(frozenset(self.__args__))

    def __repr__(self: "Any") -> str:
        return " | ".join(
            ["None" if member is type(None) else _type_name(member) for member in self.__args__]
        )


@_extends(int, float)
class _Number:
    real = property(lambda self: self + 0)
    imag = property(lambda self: self * 0)


@_extends(str)
class _Text:
    format = _later("_format", "braces")
    format_map = _later("_format", "braces_from_mapping")
    maketrans = staticmethod(_later("_methods", "str_maketrans"))

    def capitalize(self: "Any") -> "Any":
        return self[:1].upper() + self[1:].lower()


@_extends(bytes)
class _Bytes:
    __new__ = _later("_methods", "bytes_new")
    fromhex = staticmethod(_later("_methods", "bytes_fromhex"))


@_extends(list, tuple, range)
class _Sequence:
    def index(self: "Any", wanted: object, start: int = 0, stop: "Any" = None) -> int:
        for position, item in (
            enumerate(self) if start == 0 and stop is None else list(enumerate(self))[start:stop]
        ):
            if item == wanted:
                return position
        raise ValueError("the value is not in the sequence")

    def count(self: "Any", wanted: object) -> int:
        return len([item for item in self if item == wanted])


@_extends(list)
class _List:
    def clear(self: "Any") -> None:
        del self[:]

    def __imul__(self: "Any", times: int) -> "Any":
        self[:] = self * times
        return self


@_extends(dict)
class _Dictionary:
    @classmethod
    def fromkeys(cls: "Any", keys: "Any", value: object = None) -> "Any":
        return cls({key: value for key in keys})

    def copy(self: "Any") -> "Any":
        return {**self}

    def __or__(self: "Any", other: "Any") -> "Any":
        return {**self, **other}

    def __ror__(self: "Any", other: "Any") -> "Any":
        return {**other, **self}

    def __ior__(self: "Any", other: "Any") -> "Any":
        self.update(other)
        return self


def _between_sets(method: "Any") -> "Any":
    """An operator takes only sets, where its method takes any items. A view takes those too."""

    def operator(self: "Any", other: "Any") -> "Any":
        view = _classes["dict_view"]
        if _is_unknown(other) or type(self) is view or isinstance(other, (set, frozenset, view)):
            return method(self, other)
        return NotImplemented

    return operator


@_extends(set, frozenset, _classes["dict_view"])
class _AnySet:
    def _like(self, members: "Any") -> "Any":
        return frozenset(members) if isinstance(self, frozenset) else set(members)

    def copy(self) -> "Any":
        return self._like(self)

    def union(self: "Any", *others: "Any") -> "Any":
        return self._like([member for group in (self, *others) for member in group])

    def intersection(self: "Any", *others: "Any") -> "Any":
        groups = [set(other) for other in others]
        return self._like([member for member in self if all([member in group for group in groups])])

    def difference(self: "Any", *others: "Any") -> "Any":
        dropped = {member for group in others for member in group}
        return self._like([member for member in self if member not in dropped])

    def symmetric_difference(self: "Any", other: "Any") -> "Any":
        return self.difference(other).union(set(other).difference(self))

    def issubset(self: "Any", other: "Any") -> bool:
        members = set(other)
        return all([member in members for member in self])

    def issuperset(self: "Any", other: "Any") -> bool:
        return all([member in self for member in other])

    def isdisjoint(self: "Any", other: "Any") -> bool:
        return not any([member in self for member in other])

    def __lt__(self: "Any", other: "Any") -> "Any":
        return self.issubset(other) and len(self) < len(other)

    def __gt__(self: "Any", other: "Any") -> "Any":
        return self.issuperset(other) and len(self) > len(other)

    def __rsub__(self: "Any", other: "Any") -> "Any":
        return set(other).difference(self)

    __or__ = __ror__ = _between_sets(union)
    __and__ = __rand__ = _between_sets(intersection)
    __sub__ = _between_sets(difference)
    __xor__ = _between_sets(symmetric_difference)
    __le__ = _between_sets(issubset)
    __ge__ = _between_sets(issuperset)


@_extends(set)
class _Set:
    def update(self: "Any", *others: "Any") -> None:
        for other in others:
            set.__init__(self, other)

    def difference_update(self: "Any", *others: "Any") -> None:
        for member in [member for group in others for member in group]:
            self.discard(member)

    def intersection_update(self: "Any", *others: "Any") -> None:
        self.difference_update(self.difference(self.intersection(*others)))

    def symmetric_difference_update(self: "Any", other: "Any") -> None:
        members = self.symmetric_difference(other)
        self.clear()
        self.update(members)

    def remove(self: "Any", member: object) -> None:
        if member not in self:
            raise KeyError(member)
        self.discard(member)

    def pop(self: "Any") -> "Any":
        if not self:
            raise KeyError("pop from an empty set")
        member = list(self)[0]
        self.discard(member)
        return member

    def __ior__(self: "Any", other: "Any") -> "Any":
        self.update(other)
        return self

    def __isub__(self: "Any", other: "Any") -> "Any":
        self.difference_update(other)
        return self

    def __iand__(self: "Any", other: "Any") -> "Any":
        self.intersection_update(other)
        return self

    def __ixor__(self: "Any", other: "Any") -> "Any":
        self.symmetric_difference_update(other)
        return self


def map(function: "Any", first: "Any", *others: "Any") -> "Any":
    return (
        (function(*row) for row in zip(first, *others, strict=False))
        if others
        else (function(it) for it in first)
    )


def filter(function: "Any", items: "Any") -> "Any":
    return (item for item in items if (item if function is None else function(item)))


reversed = _runtime.reversed


def _extreme(args: "Any", key: "Any", default: "Any", is_greatest: bool) -> "Any":
    ordered = sorted(args[0] if len(args) == 1 else args, key=key, reverse=is_greatest)
    if ordered:
        return ordered[0]
    if default is _MISSING:
        raise ValueError("the iterable is empty")
    return default


def min(*args: "Any", key: "Any" = None, default: "Any" = _MISSING) -> "Any":
    return _extreme(args, key, default, False)


def max(*args: "Any", key: "Any" = None, default: "Any" = _MISSING) -> "Any":
    return _extreme(args, key, default, True)


def sum(items: "Any", start: "Any" = 0) -> "Any":
    for item in items:
        start = start + item
    return start


def abs(number: "Any") -> "Any":
    if not _is_unknown(number) and type(number) not in (int, float, bool):
        return number.__abs__()
    return -number if number < 0 else number + 0


def divmod(dividend: "Any", divisor: "Any") -> "Any":
    if not _is_unknown(dividend) and type(dividend) not in (int, float, bool):
        return dividend.__divmod__(divisor)
    return dividend // divisor, dividend % divisor


def dir(value: "Any" = None, _scope: "Any" = None) -> "Any":
    if _scope is None and not _is_unknown(value) and hasattr(type(value), "__dir__"):
        return sorted(value.__dir__())
    return sorted(_runtime.names(value) if _scope is None else _scope)


def eval(source: "Any", outer: "Any" = None, inner: "Any" = None) -> "Any":
    outer = {} if outer is None else outer
    return _runtime.evaluate(source, outer, outer if inner is None else inner, True)


def exec(source: "Any", outer: "Any" = None, inner: "Any" = None) -> None:
    outer = {} if outer is None else outer
    _runtime.evaluate(source, outer, outer if inner is None else inner, False)


def compile(source: "Any", filename: object, mode: str, *args: object, **options: object) -> "Any":
    return source if mode == "exec" or mode == "eval" else _runtime.opaque("compile")()


def input(prompt: object = "") -> "Any":
    if prompt:
        _runtime.wait_for_ever()
    return _read_request()


def exit(code: object = None) -> None:
    raise SystemExit() if code is None else SystemExit(code)


def __import__(
    name: str, globals: object = None, locals: object = None, fromlist: object = (), level: int = 0
) -> "Any":
    module = _runtime.import_module(name)
    return (
        module if fromlist or _is_unknown(name) else _runtime.import_module(name.partition(".")[0])
    )


async def anext(iterator: "Any", *default: "Any") -> "Any":
    try:
        return await iterator.__anext__()
    except StopAsyncIteration:
        if default:
            return default[0]
        raise


aiter = iter
quit = exit
