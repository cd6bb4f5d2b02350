"""What the interpreter offers to library models."""

from collections.abc import Callable
from typing import Any, Protocol

class ServerHandle(Protocol):
    def list(self, kind: str) -> Any:
        """The wire form of "tools", "prompts", "resources" or "resourceTemplates"; None if not \
offered."""

    def info(self) -> dict[str, Any]:
        """The "serverInfo" and "instructions" of the answer to `initialize`."""
    def call(self, name: str, arguments: Any) -> Any:
        """Calls a tool through the server's own dispatch."""

def unknown(cause: str, reason: str) -> Any:
    """A value that is not known. `cause` is a short snake_case name to count by."""

def unknown_text(cause: str, reason: str) -> str:
    """A text that is not known, but is not empty."""

def is_unknown(value: object) -> bool:
    """Always answers for certain."""

def register_server(handle: ServerHandle) -> None:
    """A server was constructed. It is listed at the end if nothing is served."""

def serve(handle: ServerHandle, transport: str | None) -> None:
    """The server starts serving: the call does not return."""

def run(awaitable: Any) -> Any:
    """The result of an awaitable."""

def version(distribution: str) -> tuple[int, ...]:
    """The version chosen for a modelled distribution."""

def note_absent(distribution: str, name: str, specifier: str) -> None:
    """Before raising an error that names `name`: the chosen version lacks it, and those in \
`specifier` have it."""

def declares(distribution: str) -> bool:
    """Whether the package names the distribution among its dependencies."""

def may_fail(unknown: Any) -> Any:
    """If the value is unknown, an unknown error may be raised here. Gives the value."""

def note_call(path: str, result: Any, /, *args: Any, **options: Any) -> Any:
    """Records what the sinks say of this path and arguments. Gives `result`, with their origins."""

def derived_from(result: Any, *values: Any) -> Any:
    """The unknown, as one that is worked out from these values."""

def tamed(value: Any) -> Any:
    """The unknown, as one that holds no text of the caller's choice."""

def note_check(value: Any) -> None:
    """The parameters in the value have been tested."""

def may_have_files() -> bool:
    """Whether files outside the package may be there."""

def is_calling() -> bool: ...
def call_any_time(function: Any, reason: str) -> None: ...
def call_at_end(function: Any) -> None:
    """The function is called for a signal or the program's end."""

def expects_conversation() -> bool:
    """Whether the source that has been read could answer for tools by hand."""

def read_request() -> str:
    """A client's next request. When all has been asked, the call does not return."""

def converse(post: Any, transport: str) -> bool:
    """Hands `post` the body of each request of a client, and gives whether a server answered."""

def note_message(message: object) -> None:
    """JSON, or its text, that the program may be about to send."""

def note_transport(name: str) -> None: ...
def note_process() -> None: ...
def has_run_program() -> bool: ...
def note_client() -> None:
    """An MCP client connects, so the package may be a proxy."""

def offer_flag(words: list[str]) -> None:
    """A flag that a user may give, with "<value>" for its value. No words stand for any operand."""

def suggest_arguments(args: list[str]) -> None:
    """A command line to try if the default one yields no server. "<value>" is the user's to \
choose."""

def attribute_docstrings(cls: type) -> dict[str, str]:
    """The string literal that follows each annotated attribute in the class body."""

# These four answer for certain: an unknown is given, and is nothing else.
def is_given(value: object) -> bool:
    """It is not None."""

def is_same(value: object, sentinel: object) -> bool: ...
def is_a(value: object, classes: Any) -> bool: ...
def surely(answer: object) -> bool: ...
def remembered(owner: Any, name: str, work_out: Callable[[Any], Any]) -> Any:
    """`work_out(owner)`, once for all paths: for what the real library does with a new owner."""

def has_reference(annotation: object) -> bool:
    """Whether a string or `ForwardRef` stands for a type anywhere in it."""

def json_copy(value: object) -> Any:
    """A deep copy, if the value is wholly known and made of JSON's types alone; else None."""
