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
def first_item(generator: object) -> Any:
    """What a context manager's generator yields. Raises RuntimeError if it ends instead."""

def finish(generator: object, error: object) -> bool:
    """Resumes a generator, with an error unless that is None. Gives whether it then ends."""

def is_caught(error: object, classes: object) -> bool: ...
def handled_error() -> Any: ...
def spawn(function: Callable[[], Any]) -> int | None:
    """Runs a function to its end as a task, and gives the task for `wait_for`."""

def overlap(function: Callable[[], Any]) -> int | None:
    """The same, but it is a task only from its first wait on, and its errors pass through."""

def wait_for(task: int | None) -> None:
    """What follows comes after the task."""

def hand_over() -> int | None:
    """Ends the current task's stretch, and gives it for another to wait for."""

def is_in_task() -> bool: ...
def is_in_coroutine() -> bool: ...
def pause() -> None: ...
def sleep() -> None: ...
def escape(value: object) -> None:
    """Code that is not followed can reach the value."""

def unfollowed(what: str) -> Any:
    """Something happens that is not modelled, and may change anything."""

def of_machine(path: str) -> Any:
    """As `opaque`, for a part whose results differ between machines."""

def result_of(path: str, reason: str) -> Any:
    """As `opaque`, for what comes from outside the program."""

def is_system_path(path: str) -> bool: ...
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
def is_user_file(path: str) -> bool:
    """Whether the user is taken to have written a file that the package lacks."""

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
