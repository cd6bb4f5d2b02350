from typing import Any

import _host
import _runtime
from _host import is_unknown

_ESCAPES = {
    '"': '\\"',
    "\\": "\\\\",
    "\n": "\\n",
    "\r": "\\r",
    "\t": "\\t",
    "\b": "\\b",
    "\f": "\\f",
}


class JSONDecodeError(ValueError):
    pass


def loads(s: Any, **options: Any) -> Any:
    if not is_unknown(s) and not s:
        raise JSONDecodeError("Expecting value")
    if options and set(options) != {"strict"}:
        return _runtime.opaque("json.loads")()
    try:
        return _runtime.parse(
            "json", s.decode() if not is_unknown(s) and isinstance(s, bytes) else s
        )
    except ValueError as error:
        raise JSONDecodeError(str(error)) from None


def load(fp: Any, **options: Any) -> Any:
    return loads(fp.read(), **options)


def _escaped(letter: str, ensure_ascii: bool) -> str:
    code = ord(letter)
    if letter in _ESCAPES or 32 <= code and (code < 127 or not ensure_ascii):
        return _ESCAPES.get(letter, letter)
    units = [code] if code < 0x10000 else [0xD7C0 + (code >> 10), 0xDC00 + (code & 0x3FF)]
    return "".join([f"\\u{unit:04x}" for unit in units])


class JSONEncoder:
    def __init__(
        self,
        *,
        skipkeys: bool = False,
        ensure_ascii: bool = True,
        sort_keys: bool = False,
        indent: Any = None,
        separators: Any = None,
        default: Any = None,
        **options: Any,
    ) -> None:
        self.ensure_ascii, self.sort_keys, self._default = ensure_ascii, sort_keys, default
        self.skipkeys = skipkeys
        self.indent = " " * indent if isinstance(indent, int) else indent
        self.item_separator: str = separators[0] if separators else ", " if indent is None else ","
        self.key_separator: str = separators[1] if separators else ": "

    def default(self, o: Any) -> Any:
        if self._default is None:
            raise TypeError(f"Object of type {type(o).__name__} is not JSON serializable")
        return self._default(o)

    def encode(self, o: Any) -> Any:
        return self._encoded(o, "\n")

    def _quoted(self, text: str) -> str:
        if text.isprintable() and (text.isascii() or not self.ensure_ascii):
            return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
        return '"' + "".join([_escaped(letter, self.ensure_ascii) for letter in text]) + '"'

    def _key(self, key: Any) -> Any:
        return self._encoded(key if isinstance(key, str) else self._encoded(key, ""), "")

    def _encoded(self, value: Any, margin: str) -> Any:
        if is_unknown(value):
            return _runtime.derived(value, str)
        if isinstance(value, str):
            return self._quoted(value)
        if value is None or isinstance(value, bool):
            return "null" if value is None else str(value).lower()
        if isinstance(value, (int, float)):
            return repr(value + 0).replace("inf", "Infinity").replace("nan", "NaN")
        inner = margin + (self.indent or "")
        if isinstance(value, dict):
            keys = sorted(value) if self.sort_keys else value
            if self.skipkeys:
                keys = [key for key in keys if key is None or isinstance(key, (str, int, float))]
            brackets, parts = (
                "{}",
                [
                    self._key(key) + self.key_separator + self._encoded(value[key], inner)
                    for key in keys
                ],
            )
        elif isinstance(value, (list, tuple)):
            brackets, parts = "[]", [self._encoded(item, inner) for item in value]
        else:
            return self._encoded(self.default(value), margin)
        if self.indent is None or not parts:
            return brackets[0] + self.item_separator.join(parts) + brackets[1]
        return (
            brackets[0] + inner + (self.item_separator + inner).join(parts) + margin + brackets[1]
        )


def dumps(obj: Any, *, cls: Any = None, **options: Any) -> Any:
    _host.note_message(obj)
    return (cls or JSONEncoder)(**options).encode(obj)


def dump(obj: Any, fp: Any, **options: Any) -> None:
    fp.write(dumps(obj, **options))
