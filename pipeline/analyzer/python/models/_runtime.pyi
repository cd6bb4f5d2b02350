"""What the interpreter offers to the standard library's models. Unknown arguments give unknown \
results."""

from collections.abc import Callable
from typing import Any, NoReturn

classes: dict[str, Any]
"""The built-in classes by name."""
modules: dict[str, Any]
search_path: list[str]
python_minor: int
home_folder: str
temporary_folder: str
working_folder: str

def extend(built_in: type, members: type) -> None:
    """Gives a built-in class the members of another class."""

def opaque(path: str) -> Any:
    """A part of the standard library that has no model."""

def derived(unknown: object, kind: type | None) -> Any:
    """Another unknown for the same reason: a str, bool, int, some object, or with None anything."""

def transform_text(text: str, change: Callable[[str], str]) -> str:
    """Applies a change to a text, or to what is known of it."""

def evaluate(source: Any, outer: Any, inner: Any, is_expression: bool) -> Any: ...
def names(value: object) -> set[str]:
    """The names of an object's attributes."""

def parameters(function: object) -> Any:
    """A Python function's parameters as (name, kind) or (name, kind, default); None for any \
other object."""

def function_kind(function: object) -> int | None:
    """1 for a coroutine function, 2 for a generator function, 3 for both."""

def function_source(function: object) -> str: ...
def copy_function(function: object) -> Any: ...
def first_yield(generator: object) -> Any:
    """Runs a generator as far as its first `yield`, and no further."""

def in_background(awaitable: object) -> Any:
    """Runs a task at once. If it fails or never ends, its result is unknown."""

def wait_for_ever() -> NoReturn: ...
def exit(status: object) -> NoReturn: ...
def float_digits(number: float, places: int, scientific: bool) -> str: ...
def new_bytes(latin_1: str) -> bytes: ...
def regex_groups(pattern: str, flags: int) -> tuple[int, dict[str, int]]: ...
def regex_matches(
    pattern: str, flags: int, text: str, start: int, mode: str, most: int
) -> list[list[Any]]:
    """Each match holds the start, end and text of every group. The mode is "search", "match" \
or "fullmatch"."""

def parse(language: str, text: Any) -> Any:
    """Reads "json", "toml" or "yaml"; raises ValueError."""

def read_variable(name: str) -> str | None: ...
def set_variables() -> list[str]: ...
def read_arguments() -> list[str]: ...
def new_module(name: str) -> Any: ...
def import_module(name: str) -> Any: ...
def has_module(name: str) -> bool: ...
def run_file(path: str, module: object) -> None: ...
def is_file(path: str) -> bool: ...
def read_file(path: str, as_bytes: bool) -> Any:
    """None if the package has no such file."""

def list_folder(path: str) -> list[str] | None: ...
def distribution(name: str) -> str | None:
    """The installed version; None if the distribution is not installed."""

def is_user_value(value: object) -> bool:
    """Whether it is a token or address that the user supplies."""

def user_host(address: str) -> str:
    """The host of such an address: a text that equals no other. The assumption is recorded."""

def get_origin(hint: object) -> Any: ...
def get_args(hint: object) -> Any: ...
def without_margin(docstring: str) -> str: ...
def reversed(sequence: object) -> Any: ...
