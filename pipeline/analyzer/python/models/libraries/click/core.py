import os
import sys
from collections.abc import Callable
from enum import Enum
from typing import Any

import _host
from _host import is_unknown

from .exceptions import Abort, ClickException, Exit, MissingParameter, UsageError
from .types import BOOL, INT, Choice, type_of


class ParameterSource(Enum):
    COMMANDLINE = 1
    ENVIRONMENT = 2
    DEFAULT = 3
    DEFAULT_MAP = 4
    PROMPT = 5


def _is_none(value: Any) -> bool:
    return not is_unknown(value) and value is None


class Context:
    active: list["Context"] = []
    resilient_parsing = False

    def __init__(self, command: Any, parent: "Context | None" = None, **settings: Any) -> None:
        self.command = command
        self.parent = parent
        self.info_name = command.name
        self.obj: Any = settings.get("obj", parent.obj if parent else None)
        self.meta: dict[str, Any] = parent.meta if parent else {}
        self.default_map = settings.get("default_map")
        self.auto_envvar_prefix: Any = settings.get("auto_envvar_prefix")
        if parent and parent.auto_envvar_prefix and not self.auto_envvar_prefix:
            self.auto_envvar_prefix = f"{parent.auto_envvar_prefix}_{command.name}".replace(
                "-", "_"
            )
        self.allows_extra = settings.get("allow_extra_args") or settings.get(
            "ignore_unknown_options"
        )
        self.params: dict[str, Any] = {}
        self.args: list[Any] = []
        self.invoked_subcommand: str | None = None
        self.sources: dict[str, ParameterSource] = {}

    def get_parameter_source(self, name: str) -> ParameterSource | None:
        return self.sources.get(name)

    def find_root(self) -> "Context":
        return self.parent.find_root() if self.parent else self

    def find_object(self, kind: type) -> Any:
        if isinstance(self.obj, kind):
            return self.obj
        return self.parent.find_object(kind) if self.parent else None

    def ensure_object(self, kind: type) -> Any:
        found = self.find_object(kind)
        if found is None:
            self.obj = found = kind()
        return found

    def invoke(self, target: Any, /, *args: Any, **values: Any) -> Any:
        if is_unknown(target) or not isinstance(target, Command):
            return target(*args, **values)
        context = Context(target, self)
        defaults = {
            p.name: p.converted(p.get_default(), context) for p in target.params if p.expose_value
        }
        context.params = {**defaults, **values}
        return target.call(context)

    def forward(self, target: Any, /, **values: Any) -> Any:
        return self.invoke(target, **{**self.params, **values})

    def exit(self, code: int = 0) -> None:
        raise Exit(code)

    def abort(self) -> None:
        raise Abort

    def fail(self, message: str) -> None:
        raise UsageError(message)

    def __getattr__(self, name: str) -> Any:
        return _host.unknown("unmodelled_feature", f"`{name}` of a click context is not modelled")


def get_current_context(silent: bool = False) -> Any:
    if not Context.active and not silent:
        raise RuntimeError("There is no active click context.")
    return Context.active[-1] if Context.active else None


class Parameter:
    is_flag = count = False

    def __init__(self, param_decls: Any, **options: Any) -> None:
        self.name: str = param_decls[0].replace("-", "_").lower()
        self.default = options.get("default")
        self.type = type_of(options.get("type"), self.default)
        self.required = options.get("required", False)
        self.nargs = options.get("nargs") or 1
        self.multiple = options.get("multiple") or self.nargs == -1
        self.envvar = options.get("envvar")
        self.callback = options.get("callback")
        self.expose_value = options.get("expose_value", True)
        self.prompt = options.get("prompt")

    def get_default(self) -> Any:
        return (
            self.default()
            if not is_unknown(self.default) and callable(self.default)
            else self.default
        )

    def variables(self, context: Context) -> list[str]:
        return [self.envvar] if isinstance(self.envvar, str) else list(self.envvar or [])

    def converted(self, value: Any, context: Context) -> Any:
        if is_unknown(value) or value is None:
            return () if self.multiple and _is_none(value) else value
        if self.multiple or self.nargs > 1:
            return tuple(
                [
                    item if is_unknown(item) else self.type.convert(item, self, context)
                    for item in value
                ]
            )
        return self.type.convert(value, self, context)

    def lookup(self, given: dict[str, Any], context: Context) -> tuple[Any, ParameterSource]:
        if self.name in given:
            return given[self.name], ParameterSource.COMMANDLINE
        for variable in self.variables(context):
            text = os.environ.get(variable)
            if text:
                return text.split() if self.multiple else text, ParameterSource.ENVIRONMENT
        if context.default_map and self.name in context.default_map:
            return context.default_map[self.name], ParameterSource.DEFAULT_MAP
        if self.prompt and _is_none(self.default):
            return _host.unknown(
                "user_value", f"the user is asked for {self.name}"
            ), ParameterSource.PROMPT
        return self.get_default(), ParameterSource.DEFAULT

    def usage(self) -> list[str]:
        return ["<value>"] * max(self.nargs, 1)


class Argument(Parameter):
    def __init__(self, param_decls: Any, **options: Any) -> None:
        super().__init__(param_decls, **options)
        self.required = options.get("required", "default" not in options and self.nargs > 0)


class Option(Parameter):
    def __init__(self, param_decls: Any, **options: Any) -> None:
        super().__init__(param_decls, **options)
        switches = [
            declared.partition("/") for declared in param_decls if not declared.isidentifier()
        ]
        self.opts = [on.strip() for on, _, _ in switches if on.strip()]
        self.secondary_opts = [off.strip() for _, _, off in switches if off.strip()]
        names = [declared for declared in param_decls if declared.isidentifier()]
        spelled = [option for option in self.opts if option.startswith("--")] or self.opts or names
        self.spelling = spelled[0]
        self.name = names[0] if names else self.spelling.lstrip("-").replace("-", "_").lower()
        self.flag_value = options.get("flag_value", True)
        self.is_flag = options.get("is_flag", bool(self.secondary_opts) or "flag_value" in options)
        self.count = options.get("count", False)
        if self.count:
            self.type, self.default = INT, options.get("default", 0)
        elif self.is_flag and isinstance(self.flag_value, bool):
            self.type, self.default = BOOL, options.get("default", False)
        elif self.is_flag:
            self.default = self.flag_value if self.default is True else self.default
            self.type = type_of(options.get("type"), self.flag_value)

    def variables(self, context: Context) -> list[str]:
        prefix = context.auto_envvar_prefix
        return super().variables(context) + ([f"{prefix}_{self.name}".upper()] if prefix else [])

    def usage(self) -> list[str]:
        return [self.spelling] if self.is_flag or self.count else [self.spelling, *super().usage()]

    def take(self, spelling: str, words: list[Any], given: dict[str, Any]) -> None:
        if self.count:
            given[self.name] = given.get(self.name, 0) + 1
        elif self.is_flag:
            given[self.name] = self.flag_value if spelling in self.opts else False
        elif len(words) < self.nargs:
            raise UsageError(f"Option {spelling} requires a value")
        else:
            value = words.pop(0) if self.nargs == 1 else [words.pop(0) for _ in range(self.nargs)]
            given[self.name] = [*given.get(self.name, []), value] if self.multiple else value

    def suggest(self) -> None:
        _host.offer_flag(
            [self.spelling] if self.is_flag or self.count else [self.spelling, "<value>"]
        )
        if self.is_flag:
            _host.suggest_arguments(
                self.secondary_opts[:1] if self.default is True else [self.spelling]
            )
        elif (
            not is_unknown(self.type)
            and isinstance(self.type, Choice)
            and not is_unknown(self.type.choices)
        ):
            for choice in self.type.choices:
                _host.suggest_arguments([self.spelling, self.type.spelling(choice)])


class Command:
    def __init__(
        self, name: str | None, callback: Any = None, params: Any = None, **settings: Any
    ) -> None:
        self.name = name
        self.callback = callback
        self.params: list[Any] = list(params or [])
        self.context_settings = settings.get("context_settings") or {}

    def __call__(self, *args: Any, **options: Any) -> Any:
        return self.main(*args, **options)

    def main(
        self, args: Any = None, prog_name: Any = None, standalone_mode: bool = True, **settings: Any
    ) -> Any:
        try:
            result = self.run(list(sys.argv[1:] if args is None else args), None, settings)
        except Exit as stop:
            if not standalone_mode:
                return stop.exit_code
            sys.exit(stop.exit_code)
        except ClickException as error:
            if not standalone_mode:
                raise
            sys.exit(error.message)
        return sys.exit(0) if standalone_mode else result

    def run(self, words: list[Any], parent: Context | None, settings: dict[str, Any]) -> Any:
        context = Context(self, parent, **{**self.context_settings, **settings})
        context.args = self.parse_args(context, words)
        return self.invoke(context)

    def parse_args(self, ctx: Context, args: list[Any]) -> list[Any]:
        given: dict[str, Any] = {}
        rest = self._read_options(list(args), given, ctx)
        for argument in [p for p in self.params if isinstance(p, Argument)]:
            if rest:
                count = len(rest) if argument.multiple else argument.nargs
                given[argument.name], rest = (
                    rest[:count] if argument.nargs != 1 else rest[0],
                    rest[count:],
                )
        found = [(p, *p.lookup(given, ctx)) for p in self.params]
        self._require([p for p, value, _ in found if p.required and _is_none(value)], ctx)
        Context.active.append(ctx)
        for parameter, value, source in found:
            if (
                isinstance(parameter, Option)
                and source is ParameterSource.DEFAULT
                and parameter.expose_value
            ):
                parameter.suggest()
            elif source is ParameterSource.DEFAULT and not isinstance(parameter, Option):
                _host.offer_flag([])
            value = parameter.converted(value, ctx)
            if parameter.callback is not None:
                value = parameter.callback(ctx, parameter, value)
            # Several flags may share one name.
            if parameter.expose_value and _is_none(ctx.params.get(parameter.name)):
                ctx.params[parameter.name], ctx.sources[parameter.name] = value, source
        Context.active.pop()
        if rest and not isinstance(self, Group) and not ctx.allows_extra:
            raise UsageError("Got an unexpected extra argument")
        return rest

    def _require(self, missing: list[Any], context: Context) -> None:
        if missing:
            _host.suggest_arguments([word for parameter in missing for word in parameter.usage()])
            variables = [name for parameter in missing for name in parameter.variables(context)[:1]]
            raise MissingParameter(
                "Missing " + ", ".join([parameter.name for parameter in missing] + variables)
            )

    def _read_options(self, words: list[Any], given: dict[str, Any], context: Context) -> list[Any]:
        options = {
            name: p
            for p in self.params
            if isinstance(p, Option)
            for name in p.opts + p.secondary_opts
        }
        rest: list[Any] = []
        while words:
            word = words.pop(0)
            if is_unknown(word) or not word.startswith("-") or word == "-":
                rest.append(word)
                if isinstance(self, Group):
                    return rest + words
                continue
            if word == "--":
                return rest + words
            spelling, equals, value = word.partition("=")
            if spelling in options:
                words = [value, *words] if equals else words
                options[spelling].take(spelling, words, given)
            elif context.allows_extra:
                rest.append(word)
            else:
                raise UsageError(f"No such option: {spelling}")
        return rest

    def invoke(self, ctx: Context) -> Any:
        return self.call(ctx)

    def call(self, context: Context) -> Any:
        if _is_none(self.callback):
            return None
        Context.active.append(context)
        result = self.callback(**context.params)
        Context.active.pop()
        return result

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return _host.unknown("unmodelled_feature", f"`{name}` of a click command is not modelled")


class Group(Command):
    def __init__(self, name: str | None = None, commands: Any = None, **settings: Any) -> None:
        super().__init__(name, **settings)
        self.invoke_without_command = settings.get("invoke_without_command", False)
        self.commands: dict[Any, Any] = (
            commands if isinstance(commands, dict) else {c.name: c for c in commands or []}
        )

    def add_command(self, cmd: Any, name: str | None = None) -> None:
        if not is_unknown(cmd):
            self.commands[name or cmd.name] = cmd

    def command(self, name: Any = None, **settings: Any) -> Any:
        from .decorators import command

        def register(function: Callable[..., Any]) -> Any:
            made = command(None if callable(name) else name, **settings)(function)
            self.add_command(made)
            return made

        return register(name) if callable(name) else register

    def group(self, name: Any = None, **settings: Any) -> Any:
        return self.command(name, **{"cls": Group, **settings})

    def get_command(self, ctx: Context, cmd_name: str) -> Any:
        return self.commands.get(cmd_name)

    def invoke(self, ctx: Context) -> Any:
        if not ctx.args:
            for name in self.commands:
                _host.suggest_arguments([name])
            if not self.invoke_without_command:
                raise UsageError("Missing command")
            return self.call(ctx)
        name, *words = ctx.args
        chosen = None if is_unknown(name) else self.get_command(ctx, name)
        if chosen is None:
            raise UsageError("No such command")
        ctx.invoked_subcommand, ctx.args = name, []
        self.call(ctx)
        return chosen.run(words, ctx, {})
