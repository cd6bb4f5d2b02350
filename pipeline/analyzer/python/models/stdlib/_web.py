"""Posts a client's requests to the handlers of a server that speaks the protocol by hand."""

import inspect
import json
from collections.abc import Callable
from typing import Any

import _host
import _runtime

routes: list[Any] = []
"""The handlers that the modelled frameworks were given."""
body = ""
"""That of the request which is being handled."""
_was_asked = False
_REQUEST_NAMES = ("request", "req", "r")


def of_request() -> Any:
    return _runtime.result_of("starlette.Request", "depends on the HTTP request")


class Request:
    """Stands for the request of Starlette, FastAPI, aiohttp and Quart."""

    method = "POST"

    async def json(self, **options: Any) -> Any:
        return json.loads(body)

    get_json = json

    async def body(self) -> bytes:
        return body.encode()

    read = get_data = body

    async def text(self) -> str:
        return body

    def __getattr__(self, name: str) -> Any:
        return of_request()


class BlockingRequest(Request):
    """Stands for that of Flask and Bottle. Outside a conversation it is unknown."""

    def get_json(self, *args: Any, **options: Any) -> Any:
        return json.loads(body) if body else of_request()

    def get_data(self, *args: Any, as_text: bool = False, **options: Any) -> Any:
        return of_request() if not body else body if as_text else body.encode()

    json = property(get_json)
    data = property(get_data)
    method = property(lambda self: "POST" if body else of_request())


def _argument(parameter: inspect.Parameter) -> Any:
    """What FastAPI would pass, which also suits the frameworks that pass only the request."""
    kind = parameter.annotation
    if not _host.is_unknown(kind):
        if _host.surely(hasattr(kind, "model_validate")):
            return kind.model_validate(json.loads(body))
        if dict in (kind, _runtime.get_origin(kind)) or kind is Any:
            return json.loads(body)
    return Request() if parameter.name in _REQUEST_NAMES else of_request()


def _post(handler: Any, text: str) -> None:
    global body
    body = text
    parameters = inspect.signature(handler, eval_str=True).parameters
    answer = _host.run(handler(**{name: _argument(it) for name, it in parameters.items()}))
    if _host.is_a(answer, tuple):
        answer = answer[0]
    if not _host.is_unknown(answer) and hasattr(answer, "model_dump"):
        answer = answer.model_dump(by_alias=True)
    _host.note_message(answer)


def ask_through(post: Callable[[str], None], transport: str = "streamable-http") -> None:
    """Does not return if the answers are a server's."""
    if _host.converse(post, transport):
        _runtime.wait_for_ever()


def ask_routes() -> None:
    """A server that answers only once its other handlers have run does so on a stream."""
    global _was_asked
    transport = "sse" if _was_asked else "streamable-http"
    _was_asked = True
    for handler in routes:
        if not _host.is_unknown(handler) and inspect.isroutine(handler):
            ask_through(lambda text, handler=handler: _post(handler, text), transport)  # type: ignore[misc]


def ask(handlers: list[Any]) -> None:
    """Asks the routes and what libraries without a model were given, at the program's end."""
    routes.extend(handlers)
    ask_routes()
