"""The `$defs` of one schema document."""

from collections.abc import Callable
from typing import Any

from _host import is_unknown

from ._unknowns import is_a, surely


class Definition:
    def __init__(self, name: str) -> None:
        self.name = name
        self.schema: Any = None
        self.uses = 0


def _safe(name: Any) -> Any:
    if is_unknown(name):
        return name
    tight = name.replace(", ", ",")
    letters = [
        letter if letter.isascii() and (letter.isalnum() or letter in "-.") else "_"
        for letter in tight
    ]
    return "".join(letters).replace(".", "__")


class Definitions:
    def __init__(self, template: str, clashing: list[Any] | None = None) -> None:
        self.template = template
        self.clashing = clashing or []
        self.entries: dict[Any, Definition] = {}
        # Set when a schema that may hold references was thrown away.
        self.has_strays = False
        # An unknown part of the document, which may have definitions of its own.
        self.doubts: list[Any] = []

    def reference(self, origin: Any, name: Any, build: Callable[[], Any]) -> Any:
        if is_unknown(name):
            return name
        entry = self.entries.get((origin, name))
        if entry is None:
            short_name = name if name.isidentifier() and name.isascii() else _safe(name)
            chosen = self._qualified(origin, name) if short_name in self.clashing else short_name
            entry = self.entries[origin, name] = Definition(chosen)
            try:
                entry.schema = build()
            except Exception:
                del self.entries[origin, name]
                self.has_strays = True
                raise
        entry.uses += 1
        return {"$ref": self.template.replace("{model}", entry.name)}

    def _qualified(self, origin: Any, name: str) -> Any:
        scope = getattr(origin, "__qualname__", name).rpartition(".")[0]
        return _safe(".".join([part for part in (origin.__module__, scope, name) if part]))

    def target(self, schema: Any) -> Definition | None:
        if is_unknown(schema) or "$ref" not in schema:
            return None
        for entry in self.entries.values():
            if self.template.replace("{model}", entry.name) == schema["$ref"]:
                return entry
        return None

    def clashes(self) -> list[Any]:
        """Names that stand for different schemas."""
        first: dict[str, Definition] = {}
        names = []
        for entry in self.entries.values():
            if first.setdefault(entry.name, entry) is not entry and not surely(
                first[entry.name].schema == entry.schema
            ):
                names.append(entry.name)
        return names

    def attach(self, root: Any) -> Any:
        if is_unknown(root) or not self.entries and not self.doubts:
            return root
        top = self.target(root) if len(root) == 1 else None
        entries = list(self.entries.values())
        if top is not None and top.uses == 1:
            root = top.schema
            entries = [entry for entry in entries if entry is not top]
        if self.has_strays:
            entries = self._reachable(root)
        definitions = {entry.name: entry.schema for entry in entries}
        doubts = [*self.doubts, *[entry.schema for entry in entries if is_unknown(entry.schema)]]
        if is_unknown(root) or not entries and not doubts:
            return root
        return {**root, "$defs": {**definitions, **doubts[0]} if doubts else definitions}

    def _reachable(self, root: Any) -> list[Definition]:
        found: list[Definition] = []

        def visit(node: Any) -> None:
            if is_a(node, dict):
                entry = self.target(node)
                if entry is not None and entry not in found:
                    found.append(entry)
                    visit(entry.schema)
                node = list(node.values())
            if is_a(node, list):
                for child in node:
                    visit(child)

        visit(root)
        return found
