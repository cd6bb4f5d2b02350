"""A pattern is not looked at until it is used."""

from typing import Any

import _runtime
from _host import is_unknown

NOFLAG = 0
IGNORECASE = I = 2  # noqa: E741
MULTILINE = M = 8
DOTALL = S = 16
UNICODE = U = 32
VERBOSE = X = 64
ASCII = A = 256
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "f": "\f", "v": "\v", "\\": "\\"}


class error(Exception):
    pass


class Match:
    def __init__(self, pattern: "Pattern", string: str, parts: list[Any]) -> None:
        self.re, self.string, self._parts = pattern, string, parts

    def _part(self, group: Any, offset: int) -> Any:
        return self._parts[
            3 * (self.re.groupindex[group] if isinstance(group, str) else group) + offset
        ]

    def __getitem__(self, group: Any) -> Any:
        return self._part(group, 2)

    def group(self, first: Any = 0, *others: Any) -> Any:
        return tuple([self[group] for group in (first, *others)]) if others else self[first]

    def groups(self, default: Any = None) -> tuple[Any, ...]:
        return tuple([default if text is None else text for text in self._parts[5::3]])

    def groupdict(self, default: Any = None) -> dict[str, Any]:
        return {
            name: default if self[at] is None else self[at]
            for name, at in self.re.groupindex.items()
        }

    def start(self, group: Any = 0) -> Any:
        return self._part(group, 0)

    def end(self, group: Any = 0) -> Any:
        return self._part(group, 1)

    def span(self, group: Any = 0) -> tuple[int, int]:
        return self.start(group), self.end(group)

    @property
    def lastindex(self) -> int | None:
        return max(
            [at for at in range(1, len(self._parts) // 3) if self[at] is not None],
            key=self.end,
            default=None,
        )

    @property
    def lastgroup(self) -> str | None:
        matched = [name for name, at in self.re.groupindex.items() if self[at] is not None]
        return max(matched, key=self.end, default=None)

    def expand(self, template: str) -> str:
        pieces = []
        while "\\" in template:
            before, _, rest = template.partition("\\")
            if rest.startswith("g<"):
                name, _, template = rest[2:].partition(">")
            else:
                name = rest[:2] if rest[:2].isdigit() else rest[:1]
                template = rest[len(name) :]
            is_group = rest.startswith("g<") or name.isdigit()
            pieces += [
                before,
                self[int(name) if name.isdigit() else name] or ""
                if is_group
                else _ESCAPES.get(name, "\\" + name),
            ]
        return "".join(pieces) + template


class Pattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self.flags = pattern, flags if flags & ASCII else flags | UNICODE

    @property
    def groups(self) -> int:
        return _runtime.regex_groups(self.pattern, self.flags)[0]

    @property
    def groupindex(self) -> dict[str, int]:
        return _runtime.regex_groups(self.pattern, self.flags)[1]

    def _find(
        self, string: str, mode: str, most: int, pos: int = 0, endpos: int | None = None
    ) -> Any:
        found = _runtime.regex_matches(
            self.pattern, self.flags, string if endpos is None else string[:endpos], pos, mode, most
        )
        return found if is_unknown(found) else [Match(self, string, parts) for parts in found]

    def _first(self, string: str, mode: str, *bounds: int, **named: int) -> Any:
        found = self._find(string, mode, 1, *bounds, **named)
        return _runtime.derived(found, None) if is_unknown(found) else found[0] if found else None

    def search(self, string: str, *bounds: int, **named: int) -> Any:
        return self._first(string, "search", *bounds, **named)

    def match(self, string: str, *bounds: int, **named: int) -> Any:
        return self._first(string, "match", *bounds, **named)

    def fullmatch(self, string: str, *bounds: int, **named: int) -> Any:
        return self._first(string, "fullmatch", *bounds, **named)

    def finditer(self, string: str, *bounds: int, **named: int) -> Any:
        return iter(self._find(string, "search", 0, *bounds, **named))

    def findall(self, string: str, *bounds: int, **named: int) -> list[Any]:
        rows = [
            found.groups("") or (found[0],) for found in self.finditer(string, *bounds, **named)
        ]
        return [row[0] if len(row) == 1 else row for row in rows]

    def split(self, string: str, maxsplit: int = 0) -> Any:
        matches = self._find(string, "search", maxsplit)
        if is_unknown(matches):
            return matches
        pieces, at = [], 0
        for found in matches:
            pieces += [string[at : found.start()], *found.groups()]
            at = found.end()
        return [*pieces, string[at:]]

    def subn(self, repl: Any, string: str, count: int = 0) -> tuple[Any, Any]:
        matches = self._find(string, "search", count)
        if is_unknown(matches):
            return _runtime.derived(matches, str), _runtime.derived(matches, int)
        pieces, at = [], 0
        for found in matches:
            pieces += [
                string[at : found.start()],
                repl if is_unknown(repl) else repl(found) if callable(repl) else found.expand(repl),
            ]
            at = found.end()
        return "".join(pieces) + string[at:], len(matches)

    def sub(self, repl: Any, string: str, count: int = 0) -> Any:
        return self.subn(repl, string, count)[0]


def compile(pattern: Any, flags: int = 0) -> Pattern:
    return (
        pattern
        if not is_unknown(pattern) and isinstance(pattern, Pattern)
        else Pattern(pattern, flags)
    )


def _shortcut(method: Any) -> Any:
    return lambda pattern, string, flags=0: method(compile(pattern, flags), string)


search, match, fullmatch = (
    _shortcut(Pattern.search),
    _shortcut(Pattern.match),
    _shortcut(Pattern.fullmatch),
)
findall, finditer = _shortcut(Pattern.findall), _shortcut(Pattern.finditer)


def split(pattern: Any, string: str, maxsplit: int = 0, flags: int = 0) -> Any:
    return compile(pattern, flags).split(string, maxsplit)


def sub(pattern: Any, repl: Any, string: str, count: int = 0, flags: int = 0) -> Any:
    return compile(pattern, flags).sub(repl, string, count)


def subn(pattern: Any, repl: Any, string: str, count: int = 0, flags: int = 0) -> Any:
    return compile(pattern, flags).subn(repl, string, count)


def escape(pattern: str) -> str:
    for letter in "\\()[]{}?*+-|^$.&~# \t\n\r\v\f":
        pattern = pattern.replace(letter, "\\" + letter)
    return pattern
