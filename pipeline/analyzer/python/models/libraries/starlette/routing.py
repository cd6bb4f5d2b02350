import inspect
from collections.abc import Callable
from typing import Any

import _host
import _runtime
from _host import is_unknown

# Other routes are health checks and the like, which are not worth running.
ENDPOINT_WORDS = ("mcp", "sse", "ws")


def _request() -> Any:
    return _host.unknown("client_state", "it depends on an HTTP request")


async def connect(app: Any) -> None:
    """Does not return if the application serves MCP."""
    if is_unknown(app):
        return
    if hasattr(type(app), "serve_mcp"):
        app.serve_mcp()
    elif not inspect.isroutine(app) and hasattr(app, "app"):
        await connect(app.app)
    elif callable(app):
        await app(_request(), _request(), _request())


class Mount:
    def __init__(self, path: str, app: Any = None, routes: Any = None, **options: Any) -> None:
        self.path = path
        self.app = Router(routes) if routes else app


class Route:
    def __init__(self, path: str, endpoint: Any, *args: Any, **options: Any) -> None:
        self.path = path
        self.endpoint = endpoint
        if _host.expects_conversation():
            _runtime.import_module("_web").routes.append(endpoint)

    def serve_mcp(self) -> None:
        endpoint = self.endpoint
        if is_unknown(endpoint) or not inspect.isroutine(endpoint):
            _host.run(connect(endpoint))
        elif is_unknown(self.path) or self.path.strip("/").split("/")[-1] in ENDPOINT_WORDS:
            _host.run(endpoint(*[_request() for _ in inspect.signature(endpoint).parameters]))


WebSocketRoute = Route


class Router:
    def __init__(
        self, routes: Any = None, *, lifespan: Any = None, on_startup: Any = None, **options: Any
    ) -> None:
        self.routes = list(routes or [])
        self.router = self
        self.lifespan_context = lifespan
        self.on_startup = list(on_startup or [])

    def mount(self, path: str, app: Any, name: str | None = None) -> None:
        self.routes.append(Mount(path, app))

    def add_route(self, path: str, route: Any, *args: Any, **options: Any) -> None:
        self.routes.append(Route(path, route))

    add_websocket_route = add_route

    def route(self, path: str, *args: Any, **options: Any) -> Callable[[Any], Any]:
        def register(endpoint: Any) -> Any:
            self.add_route(path, endpoint)
            return endpoint

        return register

    def on_event(self, event_type: str) -> Callable[[Any], Any]:
        def register(handler: Any) -> Any:
            self.on_startup.extend([handler] if event_type == "startup" else [])
            return handler

        return register

    def serve_mcp(self) -> None:
        if self.lifespan_context is not None:
            self.scope = self.lifespan_context(self)
            _host.run(self.scope.__aenter__())
        for handler in self.on_startup:
            _host.run(handler())
        if _host.expects_conversation():
            _runtime.import_module("_web").ask_routes()
        for route in self.routes:
            _host.run(connect(route))

    async def __call__(self, *request: Any) -> None:
        self.serve_mcp()

    def __getattr__(self, name: str) -> Any:
        return _runtime.opaque("starlette.Starlette." + name)
