"""Schemas of the standard library's scalar types."""

from typing import Any

from ._serialization import library_of
from ._shapes import VERSION, Shape

BUILTIN: dict[Any, tuple[str, dict[str, Any]]] = {
    str: ("string", {"type": "string"}),
    int: ("number", {"type": "integer"}),
    float: ("number", {"type": "number"}),
    bool: ("boolean", {"type": "boolean"}),
    bytes: ("bytes", {"type": "string", "format": "binary"}),
    type(None): ("any", {"type": "null"}),
    object: ("any", {}),
}
FORMATS = {
    "datetime.datetime": ("moment", "date-time"),
    "datetime.date": ("moment", "date"),
    "datetime.time": ("moment", "time"),
    "datetime.timedelta": ("moment", "duration"),
    "uuid.UUID": ("formatted", "uuid"),
    "re.Pattern": ("formatted", "regex"),
    "zoneinfo.ZoneInfo": ("formatted", "zoneinfo"),
    "os.PathLike": ("formatted", "path"),
    "ipaddress.IPv4Address": ("formatted", "ipv4"),
    "ipaddress.IPv6Address": ("formatted", "ipv6"),
    "ipaddress.IPv4Network": ("formatted", "ipv4network"),
    "ipaddress.IPv6Network": ("formatted", "ipv6network"),
    "ipaddress.IPv4Interface": ("formatted", "ipv4interface"),
    "ipaddress.IPv6Interface": ("formatted", "ipv6interface"),
}
DECIMAL_PATTERN = r"^(?!^[-+.]*$)[+-]?0*\d*\.?\d*$"


def builtin_shape(cls: Any) -> Shape:
    kind, schema = BUILTIN[cls]
    return Shape(kind, dict(schema), takes_none=kind == "any")


def library_shape(cls: type, mode: str) -> Shape | None:
    library = library_of(cls)
    name = library + "." + cls.__name__
    if name in FORMATS:
        return Shape(FORMATS[name][0], {"type": "string", "format": FORMATS[name][1]})
    if library == "pathlib":
        return Shape("formatted", {"type": "string", "format": "path"})
    if name == "decimal.Decimal":
        text = (
            {"type": "string", "pattern": DECIMAL_PATTERN}
            if (2, 12) <= VERSION < (2, 14)
            else {"type": "string"}
        )
        return Shape(
            "decimal", {"anyOf": [{"type": "number"}, text]} if mode == "validation" else text
        )
    if name == "builtins.complex":
        return Shape("formatted", {"type": "string"})
    return None
