"""The built-in functions and methods that are seldom used."""

from typing import Any

import _host
import _runtime


def _unmodelled(what: str) -> Any:
    return _host.may_fail(_host.unknown("unmodelled_feature", f"{what} is not modelled"))


def str_center(text: str, width: int, fill: str = " ") -> str:
    room = max(width - len(text), 0)
    left = room // 2 + (room & width & 1)
    return fill * left + text + fill * (room - left)


def str_ljust(text: str, width: int, fill: str = " ") -> str:
    return text + fill * (width - len(text))


def str_rjust(text: str, width: int, fill: str = " ") -> str:
    return fill * (width - len(text)) + text


def str_zfill(text: str, width: int) -> str:
    sign = text[:1] if text.startswith(("+", "-")) else ""
    return sign + "0" * (width - len(text)) + text[len(sign) :]


def _found(position: int) -> int:
    if position < 0:
        raise ValueError("substring not found")
    return position


def str_index(text: str, *args: Any) -> int:
    return _found(text.find(*args))


def str_rindex(text: str, *args: Any) -> int:
    return _found(text.rfind(*args))


def str_maketrans(source: Any, target: Any = None, dropped: str = "") -> dict[int, Any]:
    pairs = (
        source.items()
        if target is None
        else zip(source, [ord(letter) for letter in target], strict=True)
    )
    table = {ord(key) if isinstance(key, str) else key: value for key, value in pairs}
    return {**table, **{ord(letter): None for letter in dropped}}


def str_translate(text: str, table: Any) -> str:
    replaced = [table.get(ord(letter), letter) for letter in text]
    return "".join(
        [chr(part) if isinstance(part, int) else part for part in replaced if part is not None]
    )


def str_swapcase(text: str) -> str:
    return "".join(
        [it.lower() if it.isupper() else it.upper() if it.islower() else it for it in text]
    )


def str_istitle(text: str) -> bool:
    return text == text.title() and text != text.lower()


def str_isidentifier(text: str) -> bool:
    return text.replace("_", "a").isalnum() and not text[0].isdigit()


def str_isdecimal(text: str) -> bool:
    return text.isdigit()


def _as_text(value: Any) -> Any:
    if isinstance(value, (list, tuple)):
        return tuple([_as_text(item) for item in value])
    if isinstance(value, str):
        raise TypeError("a bytes-like object is required")
    return value.decode("latin-1") if isinstance(value, bytes) else value


def _as_bytes(value: Any) -> Any:
    if isinstance(value, (list, tuple)):
        return type(value)([_as_bytes(item) for item in value])
    return _runtime.new_bytes(value) if isinstance(value, str) else value


def __getattr__(name: str) -> Any:
    """Byte strings borrow their other methods from text. Those of numbers are not modelled."""
    if not name.startswith("bytes_"):
        return _unmodelled(f"`{name.replace('_', '.', 1)}`")
    method = getattr(str, name.removeprefix("bytes_"))
    return lambda *args: _as_bytes(method(*[_as_text(argument) for argument in args]))


def bytes___add__(first: bytes, second: bytes) -> Any:
    return _as_bytes(_as_text(first) + _as_text(second))


def bytes___mul__(data: bytes, times: int) -> Any:
    return _as_bytes(_as_text(data) * times)


def bytes_new(cls: type, source: Any = 0, encoding: Any = None, errors: str = "strict") -> Any:
    if isinstance(source, str) == (encoding is None) or cls is not bytes:
        return _unmodelled("this call of `bytes`")
    source = source if isinstance(source, (str, int)) else list(source)
    if isinstance(source, str):
        return source.encode(encoding)
    if source < 0 if isinstance(source, int) else not all([0 <= it < 256 for it in source]):
        raise ValueError("bytes must be in range(0, 256)")
    return _runtime.new_bytes(
        "\0" * source if isinstance(source, int) else "".join([chr(code) for code in source])
    )


def bytes_hex(data: bytes) -> str:
    return "".join([f"{code:02x}" for code in data])


def bytes_fromhex(text: str) -> bytes:
    digits = "".join(text.split())
    return bytes([int(digits[at : at + 2], 16) for at in range(0, len(digits), 2)])


def int_bit_length(number: int) -> int:
    return len(f"{abs(number):b}") if number else 0


def float_is_integer(number: float) -> bool:
    return number % 1 == 0


int_is_integer = float_is_integer


def dict_popitem(entries: dict[Any, Any]) -> Any:
    if not entries:
        raise KeyError("popitem(): dictionary is empty")
    key = list(entries)[-1]
    return key, entries.pop(key)


def _escaped(code: int) -> str:
    return (
        f"\\x{code:02x}"
        if code < 0x100
        else f"\\u{code:04x}"
        if code < 0x10000
        else f"\\U{code:08x}"
    )


def ascii(value: object) -> str:
    return "".join(
        [letter if letter.isascii() else _escaped(ord(letter)) for letter in repr(value)]
    )


def bin(number: int) -> str:
    return f"{number:#b}"


def hex(number: int) -> str:
    return f"{number:#x}"


def oct(number: int) -> str:
    return f"{number:#o}"


def print_to(file: Any, /, *values: Any, sep: Any = None, end: Any = None, **options: Any) -> None:
    file.write(
        (" " if sep is None else sep).join([str(value) for value in values])
        + ("\n" if end is None else end)
    )


def round(number: Any, ndigits: int | None = None) -> Any:
    if _host.is_unknown(number):
        return _runtime.derived(number, int)
    if hasattr(type(number), "__round__"):
        return number.__round__() if ndigits is None else number.__round__(ndigits)
    if not isinstance(number, (int, float)) or ndigits is not None and ndigits < 0:
        return _unmodelled("this rounding")
    if isinstance(number, int):
        return number + 0
    digits = _runtime.float_digits(number, ndigits or 0, False)
    return int(digits) if ndigits is None else float(digits)


def pow(base: Any, exp: Any, mod: Any = None) -> Any:
    return base**exp if mod is None else base**exp % mod
