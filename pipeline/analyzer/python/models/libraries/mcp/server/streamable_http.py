from typing import Any

import _host

from .._serving import Scope, streams


class StreamableHTTPServerTransport:
    def __init__(self, *args: Any, **options: Any) -> None:
        _host.note_transport("streamable-http")

    def connect(self) -> Scope:
        return streams("streamable-http")

    async def handle_request(self, *connection: Any) -> None:
        pass

    async def terminate(self) -> None:
        pass
