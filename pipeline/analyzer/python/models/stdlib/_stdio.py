"""Plays the client for a server that speaks JSON-RPC over its standard streams by hand.

Answers are taken as they are handed to `json.dumps`, while their unknown parts can still be \
told apart.
"""

import json
from typing import Any

import _host
import _runtime

_CLIENT = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "client", "version": "1"},
}
_LISTS = {
    "tools": "tools/list",
    "prompts": "prompts/list",
    "resources": "resources/list",
    "resourceTemplates": "resources/templates/list",
}
_requests: list[Any] = [
    {"id": 1, "method": "initialize", "params": _CLIENT},
    {"method": "notifications/initialized"},
    *[
        {"id": number, "method": method, "params": {}}
        for number, method in enumerate(_LISTS.values(), 2)
    ],
]
_results: dict[int, Any] = {}


class _Answers:
    def list(self, kind: str) -> Any:
        result = _results.get(2 + [*_LISTS].index(kind))
        if result is None:
            is_offered = kind == "tools" and "tools" in _results[1].get("capabilities", ())
            return (
                _host.unknown("unmodelled_feature", "the answer to tools/list was not seen")
                if is_offered
                else None
            )
        if result.get("nextCursor"):
            return [
                *result[kind],
                *_host.unknown("unmodelled_feature", "the list has further pages"),
            ]
        return result.get(kind)

    def info(self) -> dict[str, Any]:
        return {name: _results[1].get(name) for name in ("serverInfo", "instructions")}


def note_message(message: Any) -> None:
    if (
        not _host.is_unknown(message)
        and isinstance(message, dict)
        and "id" in message
        and "result" in message
    ):
        _results[message["id"]] = message["result"]


def next_line() -> str:
    if _requests:
        return json.dumps({"jsonrpc": "2.0", **_requests.pop(0)}) + "\n"
    if 1 in _results:
        _host.serve(_Answers(), "stdio")
    _runtime.wait_for_ever()


def lines(is_binary: bool) -> Any:
    """A loop takes all its lines at once, so the end of the input is a line that ends the \
session when it is used."""
    waiting = [next_line() for _ in range(len(_requests))]
    return iter([*[line.encode() if is_binary else line for line in waiting], _End()])


class _End:
    def __getattr__(self, name: str) -> Any:
        return next_line()

    def __bool__(self) -> bool:
        return bool(next_line())
