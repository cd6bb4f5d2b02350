import re
from typing import Annotated, Any

from _host import is_unknown

from ._unknowns import unmodelled
from .json_schema import WithJsonSchema

DEFAULT_PORTS = {"http": "80", "https": "443", "ws": "80", "wss": "443", "ftp": "21"}
URL = r"([A-Za-z][A-Za-z0-9+.-]*):(//([^/?#]*))?([^?#]*)(\?[^#]*)?(#.*)?"


def _escaped(text: str, also: str) -> str:
    return "".join(
        [
            letter
            if " " < letter < "\x7f" and letter not in also
            else "".join([f"%{b:02X}" for b in letter.encode()])
            for letter in text
        ]
    )


def normal_url(text: Any) -> Any:
    """The URL as the WHATWG parser writes it back, or unknown where that takes more than \
escaping."""
    if is_unknown(text):
        return text
    parts = re.fullmatch(URL, text)
    if parts is None:
        raise ValueError("not a URL")
    scheme, host, path = parts.group(1).lower(), parts.group(3), parts.group(4)
    special = scheme in DEFAULT_PORTS or scheme == "file"
    if host is None and not path.startswith("/") and not special:
        return scheme + text[len(scheme) :] if text.isascii() else unmodelled("escaping this URL")
    steps = path.split("/")
    plain_host = re.fullmatch(
        r"([\w.~!$&'()*+,;=%{}-]+(:[\w.-]*)?@)?[\w.~!$&'()*+,;=%{}-]*(:[1-9]\d*)?", host or ""
    )
    if not plain_host or "." in steps or ".." in steps or "\\" in text or special and host is None:
        return unmodelled("normalising this URL")
    if special:
        if not (host or "").isascii() or scheme == "file" and host == "localhost":
            return unmodelled("normalising this host name")
        user, at, place = (host or "").rpartition("@")
        host = user + at + place.lower().removesuffix(":" + DEFAULT_PORTS.get(scheme, ""))
        path = path or "/"
    authority = "" if host is None else "//" + _escaped(host, "")
    query = _escaped(parts.group(5) or "", "\"<>'" if special else '"<>')
    return (
        scheme
        + ":"
        + authority
        + _escaped(path, '"<>`{}')
        + query
        + _escaped(parts.group(6) or "", '"<>`')
    )


class AnyUrl:
    __pydantic_shape__: Any = ("url", {"type": "string", "format": "uri", "minLength": 1})

    def __init__(self, url: Any) -> None:
        self._text = normal_url(url if is_unknown(url) else str(url))

    @classmethod
    def __pydantic_convert__(cls, value: Any) -> "AnyUrl":
        if not isinstance(value, (str, AnyUrl)):
            raise ValueError("not a URL")
        return cls(value)

    def __str__(self) -> Any:
        return self._text

    def unicode_string(self) -> Any:
        return self._text

    def __eq__(self, other: object) -> bool:
        return isinstance(other, AnyUrl) and bool(self._text == other._text)

    def __hash__(self) -> int:
        return hash(self._text)

    @property
    def scheme(self) -> Any:
        return self._text.partition(":")[0]

    def __getattr__(self, name: str) -> Any:
        if name in (
            "host",
            "port",
            "path",
            "query",
            "fragment",
            "username",
            "password",
            "query_params",
        ):
            return unmodelled(f"the {name} of a URL")
        raise AttributeError(name)


class HttpUrl(AnyUrl):
    __pydantic_shape__ = (
        "url",
        {"type": "string", "format": "uri", "minLength": 1, "maxLength": 2083},
    )


def _text_of_format(name: str, **more: Any) -> Any:
    return Annotated[str, WithJsonSchema({"type": "string", "format": name, **more})]


AnyHttpUrl = FileUrl = FtpUrl = AnyWebsocketUrl = AnyUrl
RedisDsn = AmqpDsn = KafkaDsn = MySQLDsn = MariaDBDsn = ClickHouseDsn = AnyUrl
WebsocketUrl = HttpUrl
PostgresDsn = MongoDsn = NatsDsn = _text_of_format("multi-host-uri", minLength=1)
IPvAnyAddress = _text_of_format("ipvanyaddress")
IPvAnyInterface = _text_of_format("ipvanyinterface")
IPvAnyNetwork = _text_of_format("ipvanynetwork")
NameEmail = _text_of_format("name-email")


class EmailStr:
    __pydantic_shape__ = ("function", {"type": "string", "format": "email"})
