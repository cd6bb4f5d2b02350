"""Parses the scenario's command line, and suggests others that the parser would accept."""

import sys
from types import SimpleNamespace
from typing import Any

import _host

SUPPRESS, OPTIONAL, ZERO_OR_MORE, ONE_OR_MORE, REMAINDER = "==SUPPRESS==", "?", "*", "+", "..."
_VALUE = "<value>"
_SWITCHES = {"store_true": (False, True), "store_false": (True, False)}
_WITHOUT_VALUE = (
    "store_true",
    "store_false",
    "store_const",
    "append_const",
    "count",
    "help",
    "version",
    "boolean",
)


class Namespace(SimpleNamespace):
    def __contains__(self, name: str) -> bool:
        return name in vars(self)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(name)


class ArgumentTypeError(Exception):
    pass


class HelpFormatter:
    pass


RawDescriptionHelpFormatter = RawTextHelpFormatter = ArgumentDefaultsHelpFormatter = HelpFormatter


class Action:
    def __init__(
        self,
        option_strings: Any,
        dest: str,
        nargs: Any = None,
        const: Any = None,
        default: Any = None,
        **options: Any,
    ) -> None:
        self.option_strings, self.dest, self.nargs, self.const, self.default = (
            option_strings,
            dest,
            nargs,
            const,
            default,
        )
        self.type, self.choices, self.required = (
            options.get("type"),
            options.get("choices"),
            options.get("required", False),
        )


class BooleanOptionalAction(Action):
    pass


class _Argument:
    """An action, and what to do when it is met."""

    def __init__(self, action: Any, kind: str) -> None:
        self.action, self.kind = action, kind

    def converted(self, word: Any) -> Any:
        return word if self.action.type is None else self.action.type(word)

    def example(self) -> list[str]:
        choices = [str(choice) for choice in self.action.choices or ()]
        value = "stdio" if "stdio" in choices else choices[0] if choices else _VALUE
        return list(self.action.option_strings[-1:]) + (
            [] if self.kind in _WITHOUT_VALUE else [value]
        )

    def with_any_value(self) -> list[str]:
        flag = list(self.action.option_strings[-1:])
        return flag if self.kind in _WITHOUT_VALUE or not flag else [*flag, _VALUE]

    def take(self, parser: Any, namespace: Any, words: list[Any], option: Any) -> None:
        action, count = self.action, self.action.nargs
        available = (
            len(words)
            if count == REMAINDER
            else [*[_is_option(word) for word in words], True].index(True)
        )
        wanted = (
            0
            if self.kind in _WITHOUT_VALUE
            else 1
            if count in (None, "?")
            else count
            if isinstance(count, int)
            else available
        )
        if wanted > available and count != "?" or count == "+" and not available:
            parser.error(f"argument {action.dest}: expected a value")
        values = [self.converted(words.pop(0)) for _ in range(min(wanted, available))]
        if action.choices is not None and any([value not in action.choices for value in values]):
            parser.error(f"argument {action.dest}: invalid choice")
        value = values if count not in (None, "?") else values[0] if values else action.const
        earlier = getattr(namespace, action.dest, None)
        if self.kind in ("help", "version"):
            sys.exit(0)
        elif self.kind == "custom":
            action(parser, namespace, value, option)
        elif self.kind in ("append", "append_const", "extend"):
            setattr(
                namespace,
                action.dest,
                [*(earlier or ()), *(value if self.kind == "extend" else [value])],
            )
        else:
            counted = (earlier or 0) + 1 if self.kind == "count" else value
            setattr(
                namespace,
                action.dest,
                not option.startswith("--no-") if self.kind == "boolean" else counted,
            )


def _is_option(word: Any) -> bool:
    return not _host.is_unknown(word) and word.startswith("-") and len(word) > 1


class _Commands:
    def __init__(self, dest: Any, required: bool) -> None:
        self.dest, self.required = dest, required
        self.choices: dict[str, ArgumentParser] = {}

    def add_parser(self, name: str, *, aliases: Any = (), **options: Any) -> "ArgumentParser":
        parser = ArgumentParser(**options)
        self.choices.update(dict.fromkeys([name, *aliases], parser))
        return parser


class ArgumentParser:
    def __init__(self, prog: Any = None, *args: Any, parents: Any = (), **options: Any) -> None:
        self.prog, self.description = prog, options.get("description")
        self._arguments: list[_Argument] = [
            argument for parent in parents for argument in parent._arguments
        ]
        self._defaults: dict[str, Any] = {
            name: it for parent in parents for name, it in parent._defaults.items()
        }
        self._argument_default = options.get("argument_default")
        self._commands: Any = None

    def add_argument(self, *names: str, action: Any = "store", **options: Any) -> Any:
        flags = [name for name in names if name.startswith("-")]
        long = [flag for flag in flags if flag.startswith("--")] or flags
        dest = options.pop("dest", None) or (
            long[0].lstrip("-").replace("-", "_") if flags else names[0]
        )
        kind = (
            action
            if isinstance(action, str)
            else "boolean"
            if action is BooleanOptionalAction
            else "custom"
        )
        if dest in self._defaults or self._argument_default is not None:
            options.setdefault("default", self._defaults.get(dest, self._argument_default))
        if kind in _SWITCHES:
            options = {"default": _SWITCHES[kind][0], "const": _SWITCHES[kind][1], **options}
        elif kind in ("help", "version"):
            options["default"] = SUPPRESS
        elif kind == "boolean":
            flags = ["--no-" + flag[2:] for flag in long] + flags
        if not flags:
            options["required"] = options.get("nargs") not in ("?", "*", REMAINDER)
        made = (action if kind == "custom" else Action)(option_strings=flags, dest=dest, **options)
        self._arguments.append(_Argument(made, kind))
        return made

    def add_argument_group(self, *args: Any, **options: Any) -> "ArgumentParser":
        return self

    add_mutually_exclusive_group = add_argument_group

    def add_subparsers(
        self, *, dest: Any = None, required: bool = False, **options: Any
    ) -> _Commands:
        commands = self._commands = _Commands(dest, required)
        return commands

    def set_defaults(self, **defaults: Any) -> None:
        self._defaults.update(defaults)
        for argument in self._arguments:
            argument.action.default = defaults.get(argument.action.dest, argument.action.default)

    def get_default(self, dest: str) -> Any:
        own = {argument.action.dest: argument.action.default for argument in self._arguments}
        return {**self._defaults, **own}.get(dest)

    def print_help(self, file: Any = None) -> None:
        pass

    print_usage = print_help

    def exit(self, status: int = 0, message: Any = None) -> None:
        sys.exit(status)

    def error(self, message: str) -> None:
        try:
            raise ValueError(message)
        except ValueError:
            sys.exit(2)

    def _suggest(self, before: list[str]) -> None:
        needed = before + [
            word for it in self._arguments if it.action.required for word in it.example()
        ]
        if needed and not (self._commands and self._commands.required):
            _host.suggest_arguments(needed)
        for name, parser in self._commands.choices.items() if self._commands else ():
            parser._suggest([*needed, name])
        self._suggest_options(needed)

    def _suggest_options(self, needed: list[str]) -> None:
        for argument in self._arguments:
            default = argument.action.default
            is_switch = argument.kind in ("store_true", "boolean") and default is not True
            is_unset = argument.kind in ("store", "append") and (
                default is None or "stdio" in argument.example()
            )
            if (
                not argument.action.required
                and not _host.is_unknown(default)
                and (is_switch or is_unset)
            ):
                _host.suggest_arguments(needed + argument.example())

    def _parse(self, words: list[Any], namespace: Any) -> list[Any]:
        options = {
            flag: argument
            for argument in self._arguments
            for flag in argument.action.option_strings
        }
        waiting = [argument for argument in self._arguments if not argument.action.option_strings]
        defaults = {
            argument.action.dest: argument.action.default for argument in reversed(self._arguments)
        }
        if self._commands and self._commands.dest:
            defaults[self._commands.dest] = self._defaults.get(self._commands.dest)
        for name, default in {**self._defaults, **defaults}.items():
            if not hasattr(namespace, name) and (_host.is_unknown(default) or default != SUPPRESS):
                setattr(namespace, name, default)
        met, extra, has_command = [], [], False
        while words:
            flag, equals, attached = (
                words[0].partition("=") if _is_option(words[0]) else (None, "", "")
            )
            if flag in options or flag is None and waiting:
                words[:1] = words[:1] if flag is None else [attached] if equals else []
                met.append(waiting.pop(0) if flag is None else options[flag])
                met[-1].take(self, namespace, words, flag)
            elif flag is None and self._commands and words[0] in self._commands.choices:
                name, inner, has_command = words.pop(0), Namespace(), True
                extra += self._commands.choices[name]._parse(words, inner)
                vars(namespace).update(
                    {self._commands.dest: name} if self._commands.dest else {}, **vars(inner)
                )
            else:
                extra.append(words.pop(0))
        if self._commands and self._commands.required and not has_command:
            self.error("a subcommand is required")
        for argument in [argument for argument in self._arguments if argument not in met]:
            self._leave_out(argument, namespace)
            _host.offer_flag(argument.with_any_value())
        self._suggest_options([])
        return extra

    def _leave_out(self, argument: _Argument, namespace: Any) -> None:
        action = argument.action
        if action.required:
            self.error(f"the argument {action.dest} is required")
        if (
            isinstance(action.default, str)
            and getattr(namespace, action.dest, None) is action.default
        ):
            setattr(namespace, action.dest, argument.converted(action.default))
        elif (
            action.default is None
            and not action.option_strings
            and action.nargs in ("*", REMAINDER)
        ):
            setattr(namespace, action.dest, [])

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> tuple[Any, list[Any]]:
        self._suggest([])
        namespace = Namespace() if namespace is None else namespace
        return namespace, self._parse(list(sys.argv[1:] if args is None else args), namespace)

    def parse_args(self, args: Any = None, namespace: Any = None) -> Any:
        namespace, extra = self.parse_known_args(args, namespace)
        if extra:
            self.error("unrecognized arguments")
        return namespace
