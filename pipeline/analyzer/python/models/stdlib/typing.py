import _runtime
from _host import has_reference as _has_reference
from _host import is_a as _is_a
from _host import is_unknown as _is_unknown
from _host import surely as _surely

TYPE_CHECKING = False
if TYPE_CHECKING:
    import typing as t

_BuiltinAlias = _runtime.classes["GenericAlias"]
_UnionType = _runtime.classes["UnionType"]
_NoneType = type(None)
# These read the `_typing_` fields of aliases.
get_origin, get_args = _runtime.get_origin, _runtime.get_args
_builtins = _runtime.modules["builtins"]


class _Type:
    """Whatever may stand on either side of `|`."""

    def __or__(self, other: "t.Any") -> "t.Any":
        return _union((self, other))

    def __ror__(self, other: "t.Any") -> "t.Any":
        return _union((other, self))


class _AnyMeta(type):
    def __repr__(cls) -> str:
        return "typing.Any"


class Any(metaclass=_AnyMeta):
    pass


class ForwardRef(_Type):
    def __init__(self, arg: str, *args: object, **options: object) -> None:
        self.__forward_arg__ = arg

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ForwardRef) and other.__forward_arg__ == self.__forward_arg__

    def __hash__(self) -> int:
        return hash(self.__forward_arg__)

    def __repr__(self) -> str:
        return f"ForwardRef({self.__forward_arg__!r})"


def _as_type(value: "t.Any") -> "t.Any":
    if _is_unknown(value):
        return value
    return _NoneType if value is None else ForwardRef(value) if type(value) is str else value


def _as_tuple(value: "t.Any") -> "t.Any":
    return (value,) if _is_unknown(value) or type(value) is not tuple else value


def _as_types(values: "t.Any") -> "t.Any":
    return tuple([_as_type(value) for value in _as_tuple(values)])


class _GenericAlias(_Type):
    def __init__(self, origin: "t.Any", args: "t.Any", name: "str | None" = None) -> None:
        self.__origin__ = self._typing_origin = origin
        self.__args__ = self._typing_args = args
        self._typing_members = () if name == "Literal" else args
        self._name = name

    def _with(self, args: "t.Any") -> "t.Any":
        return (
            _union(args)
            if self.__origin__ is Union
            else _GenericAlias(self.__origin__, args, self._name)
        )

    def __call__(self, *args: "t.Any", **options: "t.Any") -> "t.Any":
        return self.__origin__(*args, **options)

    def __getitem__(self, arguments: "t.Any") -> "t.Any":
        return _subscript(self, arguments)

    def __mro_entries__(self, bases: "t.Any") -> "t.Any":
        later = bases[[base is self for base in bases].index(True) + 1 :]
        if self.__origin__ is Generic and any([_is_alias(base) for base in later]):
            return ()
        return (self.__origin__,)

    def __getattr__(self, name: str) -> "t.Any":
        if name == "__parameters__":
            return _variables_in(self.__args__)
        if name in ("__name__", "__qualname__"):
            return self._name or self.__origin__.__name__
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(self.__origin__, name)

    def __eq__(self, other: "t.Any") -> "t.Any":
        if self.__origin__ is Union and get_origin(other) in (Union, _UnionType):
            return len(self.__args__) == len(other.__args__) and all(
                [it in other.__args__ for it in self.__args__]
            )
        return (
            type(other) is type(self)
            and self.__origin__ == other.__origin__
            and get_args(self) == get_args(other)
        )

    def __hash__(self) -> int:
        return hash((id(self.__origin__), *[id(member) for member in self.__args__]))

    def __repr__(self) -> str:
        members, name = get_args(self), self._name
        if self.__origin__ is Union and len(members) == 2 and _NoneType in members:
            members, name = [member for member in members if member is not _NoneType], "Optional"
        shown = ", ".join([_builtins._type_name(member) for member in members])
        return f"{'typing.' + name if name else _builtins._type_name(self.__origin__)}[{shown}]"


class _AnnotatedAlias(_GenericAlias):
    def __init__(self, origin: "t.Any", metadata: "t.Any") -> None:
        self.__origin__ = origin
        self.__args__ = self._typing_members = (origin,)
        self.__metadata__ = metadata
        self._typing_origin, self._typing_args = Annotated, (origin, *metadata)
        self._name = "Annotated"

    def _with(self, args: "t.Any") -> "t.Any":
        return _annotated((args[0], *self.__metadata__))


_ALIASES = (_GenericAlias, _BuiltinAlias, _UnionType)


def _is_alias(value: "t.Any") -> bool:
    return _is_a(value, _ALIASES)


class _SpecialForm(_Type):
    def __init__(self, name: str, build: "t.Any" = None) -> None:
        self._name = self.__name__ = name
        self._build = build

    def __getitem__(self, arguments: "t.Any") -> "t.Any":
        if self._build is None:
            return _GenericAlias(self, _as_types(arguments), self._name)
        return self._build(_as_tuple(arguments))

    def __repr__(self) -> str:
        return "typing." + self._name


def _union(members: "t.Any") -> "t.Any":
    flat: list[t.Any] = []
    for member in members:
        member = _as_type(member)
        origin = None if _is_unknown(member) else get_origin(member)
        for leaf in member.__args__ if origin is Union or origin is _UnionType else (member,):
            if not _surely(leaf in flat):
                flat.append(leaf)
    return flat[0] if len(flat) == 1 else _GenericAlias(Union, tuple(flat), "Union")


def _literal(values: "t.Any") -> "t.Any":
    distinct: dict[t.Any, t.Any] = {}
    flat = []
    for value in values:
        if _is_unknown(value):
            flat.append(value)
            continue
        for leaf in value.__args__ if get_origin(value) is Literal else (value,):
            key = (type(leaf), id(leaf))
            if key not in distinct:
                distinct[key] = leaf
                flat.append(leaf)
    return _GenericAlias(Literal, tuple(flat), "Literal")


def _annotated(arguments: "t.Any") -> "t.Any":
    inner = _as_type(arguments[0])
    if not _is_unknown(inner) and type(inner) is _AnnotatedAlias:
        return _AnnotatedAlias(inner.__origin__, inner.__metadata__ + arguments[1:])
    return _AnnotatedAlias(inner, arguments[1:])


Union = _SpecialForm("Union", _union)
Optional = _SpecialForm("Optional", lambda members: _union((*members, None)))
Literal = _SpecialForm("Literal", _literal)
Annotated = _SpecialForm("Annotated", _annotated)
ClassVar, Final, Required, NotRequired, ReadOnly = [
    _SpecialForm(name) for name in ("ClassVar", "Final", "Required", "NotRequired", "ReadOnly")
]
Self, LiteralString = _SpecialForm("Self"), _SpecialForm("LiteralString")
_RARE_FORMS = (
    "NoReturn",
    "Never",
    "TypeAlias",
    "TypeGuard",
    "TypeIs",
    "Concatenate",
    "Unpack",
    "IO",
    "TextIO",
    "BinaryIO",
)


class _BareAlias(_Type):
    """`List`, `Mapping` and the like, before they are given arguments."""

    def __init__(self, name: str, origin: "t.Any") -> None:
        self._name = self.__name__ = name
        self.__origin__ = self._typing_origin = origin

    def __getitem__(self, arguments: "t.Any") -> "t.Any":
        return _GenericAlias(self.__origin__, _as_types(arguments), self._name)

    def __call__(self, *args: "t.Any", **options: "t.Any") -> "t.Any":
        return self.__origin__(*args, **options)

    def __mro_entries__(self, bases: "t.Any") -> "t.Any":
        return (self.__origin__,)

    def __instancecheck__(self, value: object) -> bool:
        return isinstance(value, self.__origin__)

    def __subclasscheck__(self, cls: type) -> bool:
        return issubclass(cls, self.__origin__)

    def __repr__(self) -> str:
        return "typing." + self._name


List, Dict, Tuple = _BareAlias("List", list), _BareAlias("Dict", dict), _BareAlias("Tuple", tuple)
Set, FrozenSet, Type = (
    _BareAlias("Set", set),
    _BareAlias("FrozenSet", frozenset),
    _BareAlias("Type", type),
)
Text = str
_ELSEWHERE = {
    "AbstractSet": "collections.abc.Set",
    "AsyncContextManager": "contextlib.AbstractAsyncContextManager",
    "ChainMap": "collections.ChainMap",
    "ContextManager": "contextlib.AbstractContextManager",
    "Counter": "collections.Counter",
    "DefaultDict": "collections.defaultdict",
    "Deque": "collections.deque",
    "Match": "re.Match",
    "OrderedDict": "collections.OrderedDict",
    "Pattern": "re.Pattern",
}


def __getattr__(name: str) -> "t.Any":
    """The names that cost another import, or are seldom used."""
    if name.startswith("__"):
        raise AttributeError(name)
    made: t.Any
    if name in _RARE_FORMS:
        made = _SpecialForm(name)
    elif name == "AnyStr":
        made = TypeVar(name, bytes, str)
    else:
        module, _, member = _ELSEWHERE.get(name, "collections.abc." + name).rpartition(".")
        origin = getattr(_runtime.import_module(module), member)
        made = (
            _runtime.opaque("typing." + name) if _is_unknown(origin) else _BareAlias(name, origin)
        )
    globals()[name] = made
    return made


class TypeVar(_Type):
    def __init__(
        self, name: str, *constraints: "t.Any", bound: "t.Any" = None, **options: "t.Any"
    ) -> None:
        self.__name__ = name
        self.__constraints__ = _as_types(constraints)
        self.__bound__ = bound if _is_unknown(bound) or bound is None else _as_type(bound)
        self.__default__ = options.get("default")

    def __repr__(self) -> str:
        return "~" + self.__name__


class ParamSpec(TypeVar):
    args = kwargs = Any


class TypeVarTuple(TypeVar):
    def __iter__(self) -> "t.Any":
        yield self


def _type_parameter(name: str, bound: "t.Any") -> TypeVar:
    return (
        TypeVar(name, *bound)
        if not _is_unknown(bound) and type(bound) is tuple
        else TypeVar(name, bound=bound)
    )


def _variables_in(members: "t.Any") -> "t.Any":
    found: dict[t.Any, None] = {}
    for member in members:
        if _is_alias(member):
            found.update(dict.fromkeys(_variables_in(member.__args__)))
        elif _is_a(member, TypeVar):
            found[member] = None
    return tuple(found)


def _rebuilt(alias: "t.Any", change: "t.Any") -> "t.Any":
    """The alias with a change made to each of its members."""
    if get_origin(alias) is Literal:
        return alias
    members = tuple([change(member) for member in alias.__args__])
    if type(alias) is _UnionType:
        return (
            _union(members)
            if any([a is not b for a, b in zip(members, alias.__args__, strict=True)])
            else alias
        )
    return (
        _BuiltinAlias(alias.__origin__, members)
        if type(alias) is _BuiltinAlias
        else alias._with(members)
    )


def _subscript(alias: "t.Any", arguments: "t.Any") -> "t.Any":
    chosen = dict(zip(_variables_in(alias.__args__), _as_types(arguments), strict=False))

    def replaced(member: "t.Any") -> "t.Any":
        if _is_alias(member):
            return _rebuilt(member, replaced)
        return chosen.get(member, member) if _is_a(member, TypeVar) else member

    return _rebuilt(alias, replaced)


class Generic:
    __parameters__: "t.Any" = ()

    def __class_getitem__(cls, arguments: "t.Any") -> "t.Any":
        return _GenericAlias(cls, _as_types(arguments))

    def __init_subclass__(cls, **options: "t.Any") -> None:
        super().__init_subclass__(**options)
        bases = vars(cls).get("__orig_bases__", ())
        declared = [base for base in bases if _is_alias(base) and base.__origin__ is Generic]
        cls.__parameters__ = _variables_in(declared or bases)


def _generic_base(parameters: "t.Any") -> "t.Any":
    return _GenericAlias(Generic, parameters)


class _ProtocolMeta(type):
    def __instancecheck__(cls, value: object) -> bool:
        names = [
            name for name in vars(cls) if not name.startswith("__") or callable(vars(cls)[name])
        ]
        wanted = [*names, *cls.__annotations__]
        return Protocol in cls.__bases__ and all([hasattr(value, name) for name in wanted])


class Protocol(Generic, metaclass=_ProtocolMeta):
    pass


class TypeAliasType(_Type):
    def __init__(self, name: str, value: "t.Any", *, type_params: "t.Any" = ()) -> None:
        self.__name__ = name
        self.__type_params__ = self.__parameters__ = type_params
        self._value: t.Any = lambda: value

    @property
    def __value__(self) -> "t.Any":
        return self._value()

    def __getitem__(self, arguments: "t.Any") -> "t.Any":
        return _BuiltinAlias(self, arguments)

    def __repr__(self) -> str:
        return self.__name__


def _type_alias(name: str, value: "t.Any", parameters: "t.Any") -> TypeAliasType:
    alias = TypeAliasType(name, None, type_params=parameters or ())
    alias._value = value
    alias.__module__ = value.__module__
    return alias


class NewType(_Type):
    def __init__(self, name: str, tp: "t.Any") -> None:
        self.__name__ = name
        self.__supertype__ = tp

    def __call__(self, value: "t.Any") -> "t.Any":
        return value


def _eval_type(hint: "t.Any", outer: "t.Any", inner: "t.Any", inside: "t.Any" = ()) -> "t.Any":
    if not _has_reference(hint):
        return hint
    if _is_alias(hint):
        return _rebuilt(hint, lambda member: _eval_type(member, outer, inner, inside))
    text = hint if isinstance(hint, str) else hint.__forward_arg__
    if text in inside:
        return ForwardRef(text)
    return _eval_type(_as_type(eval(text, outer, inner)), outer, inner, (*inside, text))


def _without_extras(hint: "t.Any") -> "t.Any":
    if not _is_alias(hint):
        return hint
    if get_origin(hint) in (Annotated, Required, NotRequired):
        return _without_extras(hint.__args__[0])
    return _rebuilt(hint, _without_extras)


def get_type_hints(
    obj: "t.Any", globalns: "t.Any" = None, localns: "t.Any" = None, include_extras: bool = False
) -> "t.Any":
    if _is_unknown(obj):
        return obj
    hints = {}
    if isinstance(obj, type):
        for base in reversed(obj.__mro__):
            outer = (
                vars(_runtime.modules.get(base.__module__, _builtins))
                if globalns is None
                else globalns
            )
            # Without given namespaces, a module's names come before the class's own.
            scopes = (
                (vars(base), outer)
                if globalns is None and localns is None
                else (outer, localns or vars(base))
            )
            for name, hint in vars(base).get("__annotations__", {}).items():
                hints[name] = _eval_type(_as_type(hint), *scopes)
    else:
        target = obj
        while hasattr(target, "__wrapped__"):
            target = target.__wrapped__
        outer = getattr(target, "__globals__", {}) if globalns is None else globalns
        for name, hint in getattr(obj, "__annotations__", {}).items():
            hints[name] = _eval_type(_as_type(hint), outer, localns)
    return (
        hints if include_extras else {name: _without_extras(hint) for name, hint in hints.items()}
    )


def _is_required(hint: "t.Any", total: bool) -> bool:
    origin = None if _is_unknown(hint) else get_origin(hint)
    if origin is Annotated or origin is ReadOnly:
        return _is_required(hint.__args__[0], total)
    return origin is Required or (total and origin is not NotRequired)


class _TypedDictMeta(type):
    def __new__(
        cls, name: str, bases: "t.Any", namespace: "t.Any", total: bool = True, **options: object
    ) -> "t.Any":
        kept = [base for base in bases if _is_unknown(base) or base is Generic]
        made: t.Any = type.__new__(cls, name, (*kept, dict), namespace)
        hints, required = {}, {}
        for base in bases:
            if is_typeddict(base):
                hints.update(base.__annotations__)
                required.update(
                    {key: key in base.__required_keys__ for key in base.__annotations__}
                )
        for key, hint in namespace.get("__annotations__", {}).items():
            hints[key], required[key] = _as_type(hint), _is_required(hint, total)
        made.__annotations__, made.__total__ = hints, total
        made.__required_keys__ = frozenset([key for key in required if required[key]])
        made.__optional_keys__ = frozenset([key for key in required if not required[key]])
        return made

    def __call__(cls, /, *args: "t.Any", **fields: "t.Any") -> "t.Any":
        if cls is not TypedDict:
            return dict(*args, **fields)
        total = fields.pop("total", True)
        return _TypedDictMeta(
            args[0], (), {"__annotations__": dict(*args[1:], **fields)}, total=total
        )


class TypedDict(metaclass=_TypedDictMeta):
    pass


def is_typeddict(tp: object) -> bool:
    return not _is_unknown(tp) and type(tp) is _TypedDictMeta


class _NamedTupleMeta(type):
    def __new__(cls, name: str, bases: "t.Any", namespace: "t.Any") -> "t.Any":
        if not bases:
            return type.__new__(cls, name, bases, namespace)
        hints = namespace.get("__annotations__", {})
        defaults = [namespace[field] for field in hints if field in namespace]
        members = {key: value for key, value in namespace.items() if key not in hints}
        return _runtime.import_module("collections")._tuple_class(
            name, tuple(hints), defaults, members
        )

    def __call__(cls, name: str, fields: "t.Any" = (), **named: "t.Any") -> "t.Any":
        return _NamedTupleMeta(name, (cls,), {"__annotations__": dict(fields, **named)})


class NamedTuple(metaclass=_NamedTupleMeta):
    pass


def cast(typ: object, val: "t.Any") -> "t.Any":
    return val


def final(target: "t.Any") -> "t.Any":
    return target


def dataclass_transform(**options: object) -> "t.Any":
    return final


def assert_never(value: object) -> None:
    raise AssertionError("expected code to be unreachable")


overload = override = runtime_checkable = no_type_check = reveal_type = final
__all__ = [name for name in globals() if not name.startswith("_")] + [
    *(
        "Callable Iterable Iterator Mapping MutableMapping Sequence Awaitable Coroutine "
        "Generator".split()
    ),
    *("AsyncIterator AsyncGenerator NoReturn TypeAlias DefaultDict Deque".split()),
]
