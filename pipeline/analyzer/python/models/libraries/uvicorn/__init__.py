"""uvicorn: finds the MCP endpoint of an application, and calls it as the first request would."""

import importlib
from typing import Any

import _host
from _host import is_unknown
from starlette.routing import connect


def run(app: Any, *, factory: bool = False, **options: Any) -> None:
    if not is_unknown(app) and isinstance(app, str):
        module, _, name = app.partition(":")
        app = getattr(importlib.import_module(module), name)
    _host.run(connect(app() if factory else app))


class Config:
    def __init__(self, app: Any, *args: Any, factory: bool = False, **options: Any) -> None:
        self.app = app
        self.factory = factory

    def __getattr__(self, name: str) -> Any:
        return _host.unknown("unmodelled_feature", f"uvicorn's `{name}` is not modelled")


class Server:
    should_exit = started = False

    def __init__(self, config: Config) -> None:
        self.config = config

    def run(self, sockets: Any = None) -> None:
        run(self.config.app, factory=self.config.factory)

    async def serve(self, sockets: Any = None) -> None:
        self.run()
