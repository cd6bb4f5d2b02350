"""Reading annotations. One that cannot be resolved becomes unknown, and leaves the others alone."""

import inspect
import sys
import types
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import _host
from _host import has_reference, is_unknown

from ._unknowns import is_a, is_same

NoneType = type(None)
EMPTY: Any = inspect.Parameter.empty


def is_union(annotation: Any) -> bool:
    origin = get_origin(annotation)
    return origin is Union or origin is types.UnionType


def split_annotated(annotation: Any) -> tuple[Any, list[Any]]:
    if not is_same(get_origin(annotation), Annotated):
        return annotation, []
    inner, *metadata = get_args(annotation)
    return inner, metadata


def alternatives(annotation: Any) -> list[Any]:
    """The members of a union, or the type alone, without their metadata."""
    inner = split_annotated(annotation)[0]
    if is_unknown(inner) or not is_union(inner):
        return [inner]
    return [leaf for member in get_args(inner) for leaf in alternatives(member)]


def module_names(owner: Any) -> dict[str, Any]:
    module = sys.modules.get(getattr(owner, "__module__", ""))
    return {} if module is None else vars(module)


def _evaluate(
    annotations: dict[str, Any], outer: dict[str, Any], inner: dict[str, Any]
) -> dict[str, Any]:
    holder = type("Holder", (), {"__annotations__": annotations})
    return get_type_hints(holder, outer, inner, include_extras=True)


def resolve(annotation: Any, outer: dict[str, Any], inner: dict[str, Any]) -> Any:
    if is_unknown(annotation):
        return annotation
    try:
        return _evaluate({"value": annotation}, outer, inner)["value"]
    except (NameError, AttributeError, TypeError) as error:
        return _host.unknown("unresolved_annotation", f"an annotation cannot be resolved: {error}")


def own_hints(cls: type) -> dict[str, Any]:
    """The annotations written in this class's body."""
    written: dict[str, Any] = vars(cls).get("__annotations__", {})
    deferred = [name for name, annotation in written.items() if has_reference(annotation)]
    if not deferred:
        return written
    outer, inner = module_names(cls), {**vars(cls), cls.__name__: cls}
    return {**written, **{name: resolve(written[name], outer, inner) for name in deferred}}


class FunctionHints:
    """A callable's parameters and return type, with string annotations resolved."""

    def __init__(self, function: Any) -> None:
        signature = inspect.signature(function)
        self.parameters = dict(signature.parameters)
        self.types = {
            name: self._resolved(p.annotation, function) for name, p in self.parameters.items()
        }
        self.returns = self._resolved(signature.return_annotation, function)

    def _resolved(self, annotation: Any, function: Any) -> Any:
        if not has_reference(annotation):
            return annotation
        target = inspect.unwrap(getattr(function, "func", function))
        return resolve(annotation, getattr(target, "__globals__", None) or module_names(target), {})


def substitute(annotation: Any, replacements: dict[Any, Any]) -> Any:
    """The annotation with type variables replaced."""
    if not replacements or is_unknown(annotation):
        return annotation
    if isinstance(annotation, TypeVar):
        return replacements.get(annotation, annotation)
    origin: Any = get_origin(annotation)
    if origin is None:
        if not isinstance(annotation, type):
            return annotation
        parameters = getattr(annotation, "__parameters__", ())
        if not parameters or not hasattr(annotation, "__pydantic_model__"):
            return annotation
        model, arguments = vars(annotation).get("__pydantic_generic__", (annotation, parameters))
        return model[tuple([substitute(member, replacements) for member in arguments])]
    members = get_args(annotation)
    if origin is Literal or not members:
        return annotation
    if origin is Annotated:
        return Annotated[(substitute(members[0], replacements), *members[1:])]
    replaced = tuple([substitute(member, replacements) for member in members])
    constructor: Any = Union if is_union(annotation) else origin
    return constructor[replaced[0] if len(replaced) == 1 else replaced]


def display(annotation: Any) -> Any:
    """How pydantic spells a type argument in the name of a generic class."""
    if is_unknown(annotation) or isinstance(annotation, str):
        return annotation
    if annotation is None or annotation is NoneType:
        return "NoneType"
    if annotation is Any:
        return "Any"
    origin = get_origin(annotation)
    if origin is None and is_a(annotation, (type, TypeVar)):
        return annotation.__name__
    members = get_args(annotation)
    if is_union(annotation):
        name = "Union"
    elif isinstance(origin, type) and members:
        name = (
            origin.__name__ if isinstance(annotation, types.GenericAlias) else annotation.__name__
        )
    else:
        return _host.unknown("unmodelled_feature", "the name of this generic class is not modelled")
    return name + "[" + ", ".join([display(member) for member in members]) + "]"
