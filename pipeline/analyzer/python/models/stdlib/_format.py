"""Format specifications, `str.format` and the `%` operator."""

from typing import Any

import _host
import _runtime

_BASES = {"b": 2, "o": 8, "x": 16, "X": 16}


def _leading_digits(text: str) -> tuple[int | None, str]:
    rest = text.lstrip("0123456789")
    return (int(text[: len(text) - len(rest)]) if rest != text else None), rest


def _taken(text: str, letters: str) -> tuple[str, str]:
    return (text[0], text[1:]) if text and text[0] in letters else ("", text)


def _in_base(number: int, base: int) -> str:
    digit = "0123456789abcdef"[number % base]
    return digit if number < base else _in_base(number // base, base) + digit


def _general(number: float, precision: int, is_plain: bool, keeps_zeros: bool) -> str:
    digits, _, exponent = _runtime.float_digits(number, precision - 1, True).partition("e")
    if exponent and -4 <= int(exponent) < precision - is_plain:
        digits, exponent = _runtime.float_digits(number, precision - 1 - int(exponent), False), ""
    digits = digits.rstrip("0").rstrip(".") if "." in digits and not keeps_zeros else digits
    if exponent:
        return digits + "e" + exponent
    return digits + ".0" if is_plain and digits.isdigit() else digits


def _digits(number: Any, kind: str, precision: int | None, keeps_zeros: bool) -> str:
    places = 6 if precision is None else precision
    if kind in _BASES:
        return _in_base(number, _BASES[kind])
    if kind in ("f", "F", "e", "E"):
        return _runtime.float_digits(number, places, kind in "eE")
    if kind == "%":
        return _runtime.float_digits(number * 100, places, False) + "%"
    if kind in ("g", "G") or precision is not None:
        return _general(number, places or 1, not kind, keeps_zeros)
    return chr(number) if kind == "c" else str(number + 0)


def _grouped(digits: str, separator: str, is_decimal: bool, width: int) -> str:
    """Zeros in front bring it to the width, and are grouped too."""
    rest, size = (digits.lstrip("0123456789"), 3) if is_decimal else ("", 4)
    whole = digits[: len(digits) - len(rest)]
    grouped = (
        separator.join(
            [whole[max(end - size, 0) : end] for end in range(len(whole), 0, -size)][::-1]
        )
        + rest
    )
    return (
        grouped if len(grouped) >= width else _grouped("0" + digits, separator, is_decimal, width)
    )


def apply_specification(value: Any, specification: str) -> Any:
    if not isinstance(value, (str, int, float)):
        return _host.unknown(
            "unmodelled_feature", f"formatting a `{type(value).__name__}` is not modelled"
        )
    has_fill = len(specification) > 1 and specification[1] in "<>=^"
    fill = specification[0] if has_fill else ""
    align, rest = _taken(specification[len(fill) :], "<>=^")
    sign, rest = _taken(rest, "+- ")
    alternate, rest = _taken(rest, "#")
    zero, rest = _taken(rest, "0")
    width, rest = _leading_digits(rest)
    separator, rest = _taken(rest, ",_")
    precision, kind = _leading_digits(rest[1:]) if rest.startswith(".") else (None, rest)
    if isinstance(value, str):
        prefix, body, align = "", value[:precision], align or "<"
    else:
        is_negative = value < 0 or repr(value) == "-0.0"
        prefix = ("-" if is_negative else sign.strip("-")) + (
            "0" + kind if alternate and kind in _BASES else ""
        )
        body, align = (
            _digits(abs(value), kind, precision, alternate != ""),
            align or ("=" if zero else ">"),
        )
        if separator:
            zeros_to = (width or 0) - len(prefix) if zero and align == "=" else 0
            body = _grouped(body, separator, kind not in _BASES, zeros_to)
        body = body.upper() if kind.isupper() else body
    padding = (fill or zero or " ") * ((width or 0) - len(prefix + body))
    if align == "=":
        return prefix + padding + body
    cut = {"<": 0, "^": len(padding) // 2, ">": len(padding)}[align]
    return padding[:cut] + prefix + body + padding[cut:]


def _looked_up(path: str, args: Any, names: Any, automatic: list[int]) -> Any:
    first, *steps = path.replace("[", ".[").split(".")
    if not first:
        automatic[0] += 1
    value = (
        names[first]
        if first and not first.isdigit()
        else args[int(first) if first else automatic[0]]
    )
    for step in steps:
        key = step[1:-1]
        value = (
            value[int(key) if key.isdigit() else key]
            if step.startswith("[")
            else getattr(value, step)
        )
    return value


def _filled(template: str, args: Any, names: Any, automatic: list[int]) -> str:
    pieces, at = [], 0
    while (start := template.find("{", at)) >= 0:
        pieces.append(template[at:start].replace("}}", "}"))
        if template.startswith("{{", start):
            pieces.append("{")
            at = start + 2
            continue
        end = template.find("}", start)
        while end >= 0 and template.count("{", start, end) > template.count("}", start, end + 1):
            end = template.find("}", end + 1)
        if end < 0:
            raise ValueError("expected '}' before end of string")
        field, _, specification = template[start + 1 : end].partition(":")
        path, _, conversion = field.partition("!")
        value = _looked_up(path, args, names, automatic)
        value = {"r": repr, "s": str, "a": ascii}[conversion](value) if conversion else value
        pieces.append(format(value, _filled(specification, args, names, automatic)))
        at = end + 1
    return "".join(pieces) + template[at:].replace("}}", "}")


def braces(template: str, /, *args: Any, **names: Any) -> str:
    return _filled(template, args, names, [-1])


def braces_from_mapping(template: str, names: Any) -> str:
    return _filled(template, (), names, [-1])


def _converted(value: Any, flags: str, size: str, kind: str) -> Any:
    align = "<" if "-" in flags else "" if "0" in flags else ">"
    if kind == "c":
        value, kind = value if isinstance(value, str) else chr(value), "s"
    if kind in "sra":
        return format(
            {"r": repr, "s": str, "a": ascii}[kind](value), (align or ">") + size if size else ""
        )
    options = "".join([flag for flag in "+ #0" if flag in flags])
    if kind in "diuxXo" and "." in size:
        width, _, least = size.partition(".")
        if flags.strip("-") or value < 0:
            return _host.unknown("unmodelled_feature", "this format of an integer is not modelled")
        return format(_converted(value, "0", least, kind), align + width)
    if kind in "diu":
        return format(int(value), align + options + size + "d")
    return format(value, align + options + size + kind)


def percent(template: str, values: Any) -> Any:
    if _host.is_unknown(values) and template.count("%") != 1:
        return _runtime.derived(values, str)
    waiting = (
        [values] if _host.is_unknown(values) or not isinstance(values, tuple) else list(values)
    )
    pieces = []
    while "%" in template:
        before, _, template = template.partition("%")
        name = None
        if template.startswith("("):
            name, _, template = template[1:].partition(")")
        sized = template.lstrip("-+ #0")
        rest = sized.lstrip("0123456789.*")
        if not rest or rest[0] != "%" and name is None and not waiting:
            raise TypeError("not enough arguments for format string")
        flags, size = template[: len(template) - len(sized)], sized[: len(sized) - len(rest)]
        for _ in range(size.count("*")):
            size = size.replace("*", str(waiting.pop(0)), 1)
        if rest[0] == "%":
            pieces.append(before + "%")
        else:
            pieces.append(
                before
                + _converted(waiting.pop(0) if name is None else values[name], flags, size, rest[0])
            )
        template = rest[1:]
    return "".join(pieces) + template
