import functools
from collections.abc import Callable
from typing import Any

from _host import is_unknown

from .core import Argument, Command, Group, Option, get_current_context

Decorator = Callable[[Any], Any]


def _name_of(function: Any) -> Any:
    name = function.__name__.lower().replace("_", "-")
    stem, dash, last = name.rpartition("-")
    return stem if dash and last in ("command", "cmd", "group", "grp") else name


def _usable(cls: Any, standard: Any) -> Any:
    """A class from a library that is not modelled is taken to parse as click's own does."""
    return standard if is_unknown(cls) or cls is None else cls


def command(name: Any = None, cls: Any = None, **settings: Any) -> Any:
    def build(function: Any) -> Any:
        if is_unknown(function):
            return function
        declared = list(reversed(vars(function).pop("__click_params__", [])))
        chosen = name if isinstance(name, str) else _name_of(function)
        params = [*settings.pop("params", []), *declared]
        return _usable(cls, Command)(name=chosen, callback=function, params=params, **settings)

    return build(name) if not is_unknown(name) and callable(name) else build


def group(name: Any = None, cls: Any = None, **settings: Any) -> Any:
    return command(name, _usable(cls, Group), **settings)


def _adding(parameter: Any) -> Decorator:
    def add(target: Any) -> Any:
        if is_unknown(target):
            return target
        if isinstance(target, Command):
            target.params.append(parameter)
        else:
            target.__click_params__ = [*getattr(target, "__click_params__", []), parameter]
        return target

    return add


def option(*param_decls: str, cls: Any = None, **options: Any) -> Decorator:
    return _adding(_usable(cls, Option)(param_decls, **options))


def argument(*param_decls: str, cls: Any = None, **options: Any) -> Decorator:
    return _adding(_usable(cls, Argument)(param_decls, **options))


def version_option(*args: Any, **options: Any) -> Decorator:
    return lambda target: target


help_option = version_option


def _passing(first: Callable[[], Any]) -> Decorator:
    def decorate(function: Any) -> Any:
        @functools.wraps(function)
        def call(*args: Any, **values: Any) -> Any:
            return function(first(), *args, **values)

        return call

    return decorate


pass_context = _passing(get_current_context)
pass_obj = _passing(lambda: get_current_context().obj)


def make_pass_decorator(object_type: type, ensure: bool = False) -> Decorator:
    def find() -> Any:
        context = get_current_context()
        return context.ensure_object(object_type) if ensure else context.find_object(object_type)

    return _passing(find)
