"""typer: makes click commands from the signatures of functions."""

import inspect
from collections.abc import Callable
from enum import Enum
from typing import Any, Literal, get_args, get_origin

import click
from _host import is_unknown
from click import Abort, BadParameter, Context
from click.exceptions import Exit
from pydantic._hints import EMPTY, FunctionHints, NoneType, alternatives, split_annotated
from pydantic._unknowns import is_a, is_given, is_same, is_subclass


class Option:
    def __init__(self, default: Any = ..., *param_decls: str, **options: Any) -> None:
        self.default = default
        self.param_decls = param_decls
        self.options = options


class Argument(Option):
    pass


class _ByValue(click.Choice):
    def spelling(self, choice: Any) -> Any:
        return super().spelling(choice.value if isinstance(choice, Enum) else choice)


def _click_type(annotation: Any, options: dict[str, Any]) -> Any:
    if is_unknown(annotation):
        return click.ParamType()
    if is_given(options.get("parser") or options.get("click_type")):
        return options.get("parser") or options.get("click_type")
    if is_subclass(annotation, Enum) or get_origin(annotation) is Literal:
        return _ByValue(
            get_args(annotation) or list(annotation), options.get("case_sensitive", True)
        )
    if getattr(annotation, "__module__", "").startswith("pathlib"):
        return click.Path(path_type=annotation, resolve_path=options.get("resolve_path", False))
    return annotation if annotation in (str, int, float, bool) else None


def _parameter(name: str, annotation: Any, default: Any) -> Any:
    annotation, metadata = split_annotated(annotation)
    inner = [item for item in metadata if is_a(item, Option)]
    if inner:
        info = inner[0]
        # Inside `Annotated` there is no place for a default, so the first argument is a spelling.
        spellings = [item for item in (info.default, *info.param_decls) if is_a(item, str)]
    else:
        info = (
            default
            if is_a(default, Option)
            else Argument()
            if is_same(default, EMPTY)
            else Option(default)
        )
        spellings, default = list(info.param_decls), info.default
    default = info.options.get("default_factory", default)
    required = is_same(default, ...) or is_same(default, EMPTY)
    kind = [member for member in alternatives(annotation) if not is_same(member, NoneType)][0]
    is_list = not is_unknown(kind) and get_origin(kind) is list
    kind = get_args(kind)[0] if is_list else kind
    if is_same(kind, EMPTY) and is_a(default, bool):
        kind = bool
    options = {
        key: value for key, value in info.options.items() if key in ("envvar", "prompt", "count")
    }
    options.update({"default": None if required else default, "required": required})
    options["type"] = _click_type(kind, info.options)
    options["callback"] = _finisher(is_list, info.options.get("callback"))
    parameter: Any
    if isinstance(info, Argument):
        parameter = click.Argument([name], nargs=-1 if is_list else 1, **options)
    else:
        dashed = name.lower().replace("_", "-")
        is_flag = is_same(kind, bool)
        spellings = spellings or [f"--{dashed}/--no-{dashed}" if is_flag else f"--{dashed}"]
        parameter = click.Option([name, *spellings], is_flag=is_flag, multiple=is_list, **options)
    parameter.name = name
    return parameter


def _finisher(is_list: bool, callback: Any) -> Callable[[Any, Any, Any], Any]:
    def finish(context: Any, parameter: Any, value: Any) -> Any:
        if is_list and not is_unknown(value):
            value = list(value) if value or is_given(parameter.default) else None
        if not is_given(callback):
            return value
        given = {1: [value], 2: [context, value], 3: [context, parameter, value]}
        return (
            value
            if is_unknown(callback)
            else callback(*given[len(inspect.signature(callback).parameters)])
        )

    return finish


def _settings_for(function: Any) -> dict[str, Any]:
    """The callback and parameters of the click command for a function."""
    if is_unknown(function) or function is None:
        return {"callback": function}
    hints = FunctionHints(function)
    contexts = [
        name for name, annotation in hints.types.items() if is_subclass(annotation, Context)
    ]

    def callback(**values: Any) -> Any:
        return function(**{name: click.get_current_context() for name in contexts}, **values)

    names = [name for name in hints.types if name not in contexts]
    return {
        "callback": callback,
        "params": [_parameter(n, hints.types[n], hints.parameters[n].default) for n in names],
    }


class _Commands(click.Group):
    """Builds only the subcommand that is called."""

    def get_command(self, ctx: Context, cmd_name: str) -> Any:
        return self.commands[cmd_name](cmd_name) if cmd_name in self.commands else None


class Typer:
    def __init__(self, *, name: str | None = None, callback: Any = None, **settings: Any) -> None:
        self.name = name
        self.function = callback
        self.settings = settings
        self.builders: dict[Any, Any] = {}
        self.is_group = callback is not None

    def command(self, name: str | None = None, **settings: Any) -> Callable[[Any], Any]:
        def register(function: Any) -> Any:
            def build(called: str) -> Any:
                return click.Command(
                    called,
                    **_settings_for(function),
                    context_settings=settings.get("context_settings"),
                )

            if is_unknown(function) and name is None:
                self.is_group = True
            else:
                self.builders[name or function.__name__.lower().replace("_", "-")] = build
            return function

        return register

    def callback(self, **settings: Any) -> Callable[[Any], Any]:
        def register(function: Any) -> Any:
            self.function, self.is_group = function, True
            self.settings.update(settings)
            return function

        return register

    def add_typer(self, typer_instance: Any, *, name: str | None = None, **settings: Any) -> None:
        self.is_group = True
        if is_unknown(typer_instance):
            return
        typer_instance.settings.update(settings)
        if name or typer_instance.name:
            self.builders[name or typer_instance.name] = typer_instance._group
        else:
            self.builders.update(typer_instance.builders)

    def _group(self, name: str | None) -> Any:
        wanted = {
            key: self.settings.get(key) for key in ("invoke_without_command", "context_settings")
        }
        return _Commands(name, self.builders, **_settings_for(self.function), **wanted)

    def __call__(self, *args: Any, **options: Any) -> Any:
        if not self.is_group and len(self.builders) == 1:
            return list(self.builders.values())[0](self.name)(*args, **options)
        return self._group(self.name)(*args, **options)


def run(function: Any) -> None:
    application = Typer()
    application.command("main")(function)
    application()
