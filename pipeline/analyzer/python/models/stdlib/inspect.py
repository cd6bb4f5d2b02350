import functools
from typing import Any

import _runtime
from _host import is_a, is_same, is_unknown

_classes = _runtime.classes


class _empty:
    pass


class _Kind(int):
    @property
    def name(self) -> str:
        return (
            "POSITIONAL_ONLY",
            "POSITIONAL_OR_KEYWORD",
            "VAR_POSITIONAL",
            "KEYWORD_ONLY",
            "VAR_KEYWORD",
        )[self]


_KINDS = [_Kind(number) for number in range(5)]


def _is_empty(value: Any) -> bool:
    return is_same(value, _empty)


def formatannotation(annotation: Any) -> str:
    shown: str = _runtime.modules["builtins"]._type_name(annotation)
    return shown.replace("typing.", "")


class Parameter:
    empty = _empty
    POSITIONAL_ONLY, POSITIONAL_OR_KEYWORD, VAR_POSITIONAL, KEYWORD_ONLY, VAR_KEYWORD = _KINDS

    def __init__(
        self, name: str, kind: Any, *, default: Any = _empty, annotation: Any = _empty
    ) -> None:
        self.name = name
        self.kind = kind
        self.default = default
        self.annotation = annotation

    def replace(self, **changes: Any) -> "Parameter":
        return Parameter(**{**vars(self), **changes})

    def __str__(self) -> str:
        text = ("", "", "*", "", "**")[self.kind] + self.name
        if _is_empty(self.annotation):
            return text if _is_empty(self.default) else f"{text}={self.default!r}"
        text += ": " + formatannotation(self.annotation)
        return text if _is_empty(self.default) else f"{text} = {self.default!r}"


class Signature:
    empty = _empty

    def __init__(
        self, parameters: Any = None, *, return_annotation: Any = _empty, **options: Any
    ) -> None:
        self.parameters = {parameter.name: parameter for parameter in parameters or ()}
        self.return_annotation = return_annotation

    @classmethod
    def from_callable(cls, obj: Any, **options: Any) -> Any:
        return signature(obj, **options)

    def replace(self, **changes: Any) -> "Signature":
        parameters = changes.get("parameters", self.parameters.values())
        return Signature(
            parameters, return_annotation=changes.get("return_annotation", self.return_annotation)
        )

    def __str__(self) -> str:
        parts, previous = [], 1
        for parameter in self.parameters.values():
            parts += ["/"] if previous == 0 and parameter.kind != 0 else []
            parts += ["*"] if previous < 2 and parameter.kind == 3 else []
            parts.append(str(parameter))
            previous = parameter.kind
        result = (
            ""
            if _is_empty(self.return_annotation)
            else " -> " + formatannotation(self.return_annotation)
        )
        return f"({', '.join(parts + ['/'] * (previous == 0))}){result}"


def unwrap(func: Any, *, stop: Any = None) -> Any:
    while (
        not is_unknown(func)
        and hasattr(func, "__wrapped__")
        and not (stop is not None and stop(func))
    ):
        func = func.__wrapped__
    return func


def get_annotations(
    obj: Any, *, globals: Any = None, locals: Any = None, eval_str: bool = False
) -> Any:
    found = dict(getattr(obj, "__annotations__", None) or {})
    if not eval_str:
        return found
    outer = (
        globals
        or getattr(unwrap(obj), "__globals__", None)
        or vars(_runtime.modules[obj.__module__])
    )
    return {
        name: eval(it, outer, locals) if not is_unknown(it) and type(it) is str else it
        for name, it in found.items()
    }


def _without_receiver(found: Any) -> Any:
    parameters = list(found.parameters.values())
    return (
        found.replace(parameters=parameters[1:]) if parameters and parameters[0].kind < 2 else found
    )


def _after_partial(found: Any, call: Any) -> Any:
    remaining, is_keyword_only = [], False
    for position, parameter in enumerate(found.parameters.values()):
        if parameter.name in call.keywords:
            is_keyword_only = True
            parameter = parameter.replace(default=call.keywords[parameter.name])
        if is_keyword_only and parameter.kind == 1:
            parameter = parameter.replace(kind=Parameter.KEYWORD_ONLY)
        if not (
            position < len(call.args)
            and parameter.kind < 2
            or is_keyword_only
            and parameter.kind == 2
        ):
            remaining.append(parameter)
    return found.replace(parameters=remaining)


def _of_dataclass(entries: list[Any]) -> Signature:
    parameters = [Parameter("self", _KINDS[1])]
    missing = _runtime.modules["dataclasses"].MISSING
    for entry in sorted(
        [entry for entry in entries if entry.init], key=lambda entry: bool(entry.kw_only)
    ):
        default = (
            entry.default
            if entry.default_factory is missing
            else _runtime.opaque("dataclasses.factory")
        )
        default = _empty if not is_unknown(default) and default is missing else default
        parameters.append(
            Parameter(
                entry.name,
                _KINDS[3 if entry.kw_only else 1],
                default=default,
                annotation=entry.type,
            )
        )
    return Signature(parameters, return_annotation=None)


def signature(obj: Any, *, follow_wrapped: bool = True, **options: Any) -> Any:
    if is_unknown(obj):
        return obj
    if ismethod(obj):
        return _without_receiver(signature(obj.__func__, follow_wrapped=follow_wrapped, **options))
    if getattr(obj, "__signature__", None) is not None:
        return obj.__signature__
    if follow_wrapped and hasattr(obj, "__wrapped__"):
        return signature(obj.__wrapped__, **options)
    entries = _runtime.parameters(obj)
    if entries is None:
        if isinstance(obj, functools.partial):
            return _after_partial(signature(obj.func, **options), obj)
        if not callable(obj):
            raise TypeError("the object is not callable")
        cls: Any = obj
        method = cls.__init__ if isinstance(obj, type) else getattr(type(obj), "__call__", None)  # noqa: B004
        if isinstance(obj, type) and method is object.__init__ and cls.__new__ is object.__new__:
            return Signature()
        is_written = isfunction(method) and not hasattr(obj, "__pydantic_model__")
        return (
            _without_receiver(signature(method, **options))
            if is_written
            else _runtime.opaque("inspect.signature")()
        )
    if hasattr(obj, "_dataclass_entries"):
        return _of_dataclass(obj._dataclass_entries)
    hints = get_annotations(obj, **options) if options else obj.__annotations__
    found = Signature(return_annotation=hints.get("return", _empty))
    for entry in entries:
        default = entry[2] if len(entry) > 2 else _empty
        parameter = Parameter(
            entry[0], _KINDS[entry[1]], default=default, annotation=hints.get(entry[0], _empty)
        )
        found.parameters[parameter.name] = parameter
    return found


def cleandoc(doc: str) -> str:
    return _runtime.without_margin(doc.expandtabs())


def _inherited_doc(obj: Any) -> Any:
    if isinstance(obj, type):
        sources = [base for base in obj.__mro__ if base is not object]
    elif ismethod(obj):
        owner = obj.__self__ if isinstance(obj.__self__, type) else type(obj.__self__)
        sources = [
            getattr(base, obj.__name__) for base in owner.__mro__ if obj.__name__ in vars(base)
        ]
    else:
        return None
    return next((source.__doc__ for source in sources if source.__doc__ is not None), None)


def getdoc(object: Any) -> Any:
    doc = object.fget.__doc__ if is_a(object, property) else object.__doc__
    if not is_unknown(doc) and doc is None:
        doc = _inherited_doc(object)
    return cleandoc(doc) if is_unknown(doc) or isinstance(doc, str) else None


def _is_of_kind(obj: Any, kind: int) -> Any:
    while not is_unknown(obj) and (ismethod(obj) or isinstance(obj, functools.partial)):
        obj = obj.__func__ if ismethod(obj) else obj.func
    return _runtime.derived(obj, bool) if is_unknown(obj) else _runtime.function_kind(obj) == kind


def iscoroutinefunction(obj: Any) -> Any:
    return _is_of_kind(obj, 1)


def isgeneratorfunction(obj: Any) -> Any:
    return _is_of_kind(obj, 2)


def isasyncgenfunction(obj: Any) -> Any:
    return _is_of_kind(obj, 3)


def _test_for(*names: str) -> Any:
    classes = tuple([_classes[name] for name in names])
    return lambda object: (
        isinstance(object, classes) if is_unknown(object) else type(object) in classes
    )


isfunction, ismethod, ismodule = _test_for("function"), _test_for("method"), _test_for("module")
isbuiltin = _test_for("builtin_function_or_method")
isroutine = _test_for("function", "method", "builtin_function_or_method", "method_descriptor")
iscoroutine = isawaitable = _test_for("coroutine")
isgenerator = isasyncgen = _test_for("generator")


def isclass(object: Any) -> bool:
    return isinstance(object, type)


def isabstract(object: Any) -> bool:
    return isinstance(object, type) and bool(getattr(object, "__abstractmethods__", ()))


def getmro(cls: type) -> tuple[type, ...]:
    return cls.__mro__


def getmembers(object: Any, predicate: Any = None) -> list[tuple[str, Any]]:
    members = []
    for name in dir(object):
        value = getattr(object, name, _empty)
        if not _is_empty(value) and (predicate is None or predicate(value)):
            members.append((name, value))
    return members


def getattr_static(obj: Any, attr: str, *default: Any) -> Any:
    for holder in obj.__mro__ if isinstance(obj, type) else (obj, *type(obj).__mro__):
        if attr in getattr(holder, "__dict__", ()):
            return vars(holder)[attr]
    return getattr(obj, attr, *default)


def getmodule(object: Any) -> Any:
    return object if ismodule(object) else _runtime.modules.get(getattr(object, "__module__", ""))


def getfile(object: Any) -> Any:
    return getmodule(object).__file__


def getsource(object: Any) -> str:
    return _runtime.function_source(unwrap(object)) + "\n"
