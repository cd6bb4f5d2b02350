from typing import Any

import _host

from .._serving import HttpApp, Scope


class StreamableHTTPSessionManager:
    def __init__(self, app: Any, *args: Any, **options: Any) -> None:
        _host.note_transport("streamable-http")
        self.app = app

    def run(self) -> Scope:
        return Scope()

    async def handle_request(self, *connection: Any) -> None:
        self.app._listing.serve("streamable-http")


class StreamableHTTPASGIApp(HttpApp):
    def __init__(self, session_manager: StreamableHTTPSessionManager) -> None:
        super().__init__(session_manager.app, "streamable-http")
