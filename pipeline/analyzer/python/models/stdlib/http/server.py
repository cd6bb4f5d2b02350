"""Enough to post a client's requests to a handler's `do_POST`."""

from typing import Any

import _host
import _runtime

_web = _runtime.import_module("_web")


class _Stream:
    def read(self, length: Any = None) -> Any:
        return _web.body.encode()

    def write(self, data: Any) -> None:
        _host.note_message(data.decode())

    def flush(self) -> None:
        pass


class BaseHTTPRequestHandler:
    command = "POST"
    rfile = wfile = _Stream()

    def __init__(self, request: Any = None, client_address: Any = None, server: Any = None) -> None:
        self.server = server

    def __getattr__(self, name: str) -> Any:
        return _runtime.opaque("http.server.BaseHTTPRequestHandler." + name)


class HTTPServer:
    def __init__(self, server_address: Any, handler: Any, bind_and_activate: bool = True) -> None:
        self._real = _runtime.opaque("http.server.HTTPServer")(server_address, handler)
        self._handler = handler

    def serve_forever(self, poll_interval: Any = None) -> Any:
        _web.ask_through(self._post)
        return self._real.serve_forever()

    def _post(self, text: str) -> None:
        _web.body = text
        self._handler(None, _web.of_request(), self).do_POST()

    def __enter__(self) -> "HTTPServer":
        return self

    def __exit__(self, *details: Any) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)


ThreadingHTTPServer = HTTPServer
