from typing import Any

import _host

from .._serving import Scope, streams


class SseServerTransport:
    def __init__(self, endpoint: str, *args: Any, **options: Any) -> None:
        _host.note_transport("sse")

    def connect_sse(self, *connection: Any) -> Scope:
        return streams("sse")

    async def handle_post_message(self, *connection: Any) -> None:
        pass
