import re
from typing import Any

ascii_lowercase = "abcdefghijklmnopqrstuvwxyz"
ascii_uppercase = ascii_lowercase.upper()
ascii_letters = ascii_lowercase + ascii_uppercase
digits = "0123456789"
hexdigits = digits + "abcdefABCDEF"
punctuation = r"""!"#$%&'()*+,-./:;<=>?@[\]^_`{|}~"""
whitespace = " \t\n\r\v\f"


def capwords(s: str, sep: str | None = None) -> str:
    return (sep or " ").join([word.capitalize() for word in s.split(sep)])


class Template:
    def __init__(self, template: str) -> None:
        self.template = template

    def _filled(self, values: Any, is_strict: bool) -> str:
        def part(found: Any) -> Any:
            name = found[1] or found[2]
            return (
                "$"
                if name is None
                else str(values[name])
                if is_strict or name in values
                else found[0]
            )

        return re.sub(
            r"\$(?:\$|([A-Za-z_][A-Za-z0-9_]*)|\{([A-Za-z_][A-Za-z0-9_]*)\})", part, self.template
        )

    def substitute(self, mapping: Any = (), /, **values: Any) -> str:
        return self._filled(dict(mapping, **values), True)

    def safe_substitute(self, mapping: Any = (), /, **values: Any) -> str:
        return self._filled(dict(mapping, **values), False)
