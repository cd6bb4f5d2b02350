"""What stands in for transports, and the view of a server that the interpreter lists."""

from typing import Any

import _host
import _runtime
from _host import is_unknown
from pydantic._serialization import Serializer
from pydantic._unknowns import is_given, unmodelled

MAX_PAGES = 1000


def on_wire(value: Any) -> Any:
    return Serializer("json", by_alias=True, exclude_none=True).dump(value)


def doubted(items: list[Any], doubt: Any) -> list[Any]:
    """The list after something unknown has had a hand in it: any item may be gone, and others \
added."""
    kept = []
    for item in items:
        if doubt:
            kept.append(item)
    return [*kept, doubt]


def refuse_others(options: dict[str, Any], accepted: tuple[str, ...]) -> None:
    """Raises what the real function would for a keyword that it does not take."""
    for name in options:
        if not is_unknown(name) and name not in accepted:
            raise TypeError(f"got an unexpected keyword argument '{name}'")


def key_for(name: Any) -> Any:
    """An unknown name must not cast doubt on every entry of a registry."""
    return object() if is_unknown(name) else name


class Scope:
    """A context manager that only hands over a value."""

    def __init__(self, value: Any = None) -> None:
        self.value = value

    async def __aenter__(self) -> Any:
        return self.value

    async def __aexit__(self, *details: Any) -> None:
        pass


class Stream:
    def __init__(self, transport: str) -> None:
        self.transport = transport

    def __getattr__(self, name: str) -> Any:
        return unmodelled("reading or writing protocol messages")


def streams(transport: str) -> Scope:
    _host.note_transport(transport)
    return Scope((Stream(transport), Stream(transport)))


class HttpApp:
    """A server's ASGI application. Calling it, as a web server would, starts the serving."""

    def __init__(self, server: Any, transport: str) -> None:
        _host.note_transport(transport)
        self.server = server
        self.transport = transport
        self.routes = [self]
        self.router = self

    def serve_mcp(self) -> None:
        self.server._listing.serve(self.transport)

    async def __call__(self, *request: Any) -> None:
        self.serve_mcp()

    def lifespan(self, app: Any) -> Scope:
        return Scope()

    lifespan_context = lifespan

    def __getattr__(self, name: str) -> Any:
        return _runtime.opaque("starlette.Starlette." + name)


class Listing:
    """The handle of one low-level server."""

    def __init__(self, server: Any) -> None:
        self.server = server
        self.options: Any = None
        self.started = False
        self.lifespan_context: Any = None
        _host.register_server(self)

    def start(self) -> None:
        """Lifespans may register tools, and hand list handlers their state."""
        if not self.started:
            self.started = True
            lifespan = self.server.lifespan
            self.scope = lifespan(self.server) if is_given(lifespan) else Scope({})
            self.lifespan_context = _host.run(self.scope.__aenter__())

    def serve(self, transport: str | None, options: Any = None) -> None:
        self.options = options
        self.start()
        _host.serve(self, transport)

    def info(self) -> Any:
        options = self.options
        if not is_given(options) or is_unknown(options):
            options = self.server.create_initialization_options()
        return options._greeting()

    def call(self, name: str, arguments: Any) -> Any:
        return _host.run(self.server._call(name, arguments))

    def list(self, kind: str) -> Any:
        self.start()
        page = self.server._page(kind, None)
        if is_unknown(page) or page is None:
            return page
        items = page[kind]
        for _ in range(MAX_PAGES):
            cursor = page.get("nextCursor")
            if is_unknown(items) or not is_given(cursor):
                return items
            if is_unknown(cursor):
                return [*items, cursor]
            page = self.server._page(kind, cursor)
            items = [*items, *page[kind]]
        return [*items, _host.unknown("limit", f"the list has more than {MAX_PAGES} pages")]
