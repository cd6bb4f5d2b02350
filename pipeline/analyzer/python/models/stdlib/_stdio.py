"""Plays the client for a server that speaks JSON-RPC over its standard streams by hand.

Answers are taken as they are handed to `json.dumps`, while their unknown parts can still be \
told apart.
"""

from typing import Any

import _host
import _runtime

_LISTS = ("tools", "prompts", "resources", "resourceTemplates")


class _Answers:
    def __init__(self, greeting: Any, results: Any) -> None:
        self._greeting = greeting or {}
        self._results = results

    def list(self, kind: str) -> Any:
        result = self._results[_LISTS.index(kind)]
        if _host.is_unknown(result):
            return result if kind in self._greeting.get("capabilities", [kind]) else None
        if result is None:
            return None
        if result.get("nextCursor"):
            more = _host.unknown("unmodelled_feature", "the list has further pages")
            return [*result[kind], *more]
        return result.get(kind)

    def info(self) -> dict[str, Any]:
        return {name: self._greeting.get(name) for name in ("serverInfo", "instructions")}


def note_message(message: Any) -> None:
    if _host.is_a(message, dict) and "id" in message and "result" in message:
        _runtime.note_answer(message["id"], message["result"])


def next_line() -> str:
    request = _runtime.next_request()
    if request is not None:
        return request + "\n"
    answers = _runtime.answers()
    if answers is not None:
        _host.serve(_Answers(answers[0], answers[1:]), "stdio")
    _runtime.wait_for_ever()
