import re
from typing import Any, NamedTuple

import _runtime
from _host import is_unknown

_URL = r"(?s)(?:([A-Za-z][A-Za-z0-9+.-]*):)?(?://([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?"


class ParseResult(NamedTuple):
    scheme: str
    netloc: str
    path: str
    params: str
    query: str
    fragment: str

    def _address(self) -> Any:
        return re.fullmatch(r"(?:([^:]*)(?::(.*))?@)?(\[.*\]|[^:]*)(?::(.*))?", self.netloc)

    @property
    def username(self) -> Any:
        return self._address()[1]

    @property
    def password(self) -> Any:
        return self._address()[2]

    @property
    def hostname(self) -> Any:
        return self._address()[3].strip("[]").lower() or None

    @property
    def port(self) -> int | None:
        return int(self._address()[4]) if self._address()[4] else None

    def geturl(self) -> str:
        return urlunparse(self)


class _UserAddress:
    def __init__(self, url: str) -> None:
        self._url = url

    def __getattr__(self, name: str) -> Any:
        return (
            _runtime.user_host(self._url)
            if name in ("hostname", "netloc")
            else _runtime.derived(self._url, None)
        )

    def __iter__(self) -> Any:
        return _runtime.derived(self._url, object)

    def __getitem__(self, position: Any) -> Any:
        return _runtime.derived(self._url, object)


def urlparse(url: Any, scheme: str = "") -> Any:
    if _runtime.is_user_value(url):
        return _UserAddress(url)
    found: Any = re.fullmatch(_URL, url or "")
    if is_unknown(found):
        return _runtime.derived(found, object)
    own, netloc, path, query, fragment = found.groups("")
    params = path.rpartition("/")[2].partition(";")[2]
    return ParseResult(
        own.lower() or scheme, netloc, path.removesuffix(";" + params), params, query, fragment
    )


def urlunparse(parts: Any) -> str:
    scheme, netloc, path, params, query, fragment = parts
    start = (
        f"//{netloc}{'/' if path and not path.startswith('/') else ''}"
        if netloc or scheme == "file"
        else ""
    )
    ending = "".join(
        [mark + part for mark, part in ((";", params), ("?", query), ("#", fragment)) if part]
    )
    return f"{scheme}{':' if scheme else ''}{start}{path}{ending}"


def quote(string: Any, safe: str = "/", **options: Any) -> str:
    def encoded(found: Any) -> Any:
        return (
            found[0]
            if found[0] in safe
            else "".join([f"%{byte:02X}" for byte in found[0].encode()])
        )

    return re.sub(r"[^A-Za-z0-9_.~-]", encoded, string)


def quote_plus(string: Any, safe: str = "", **options: Any) -> str:
    return quote(string, safe + " ").replace(" ", "+")


def unquote(string: str, **options: Any) -> str:
    return re.sub(
        r"(?:%[0-9A-Fa-f]{2})+",
        lambda found: bytes.fromhex(found[0].replace("%", "")).decode(),
        string,
    )


def urlencode(query: Any) -> str:
    pairs = query.items() if hasattr(query, "items") else query
    return "&".join([f"{quote_plus(str(key))}={quote_plus(str(value))}" for key, value in pairs])
