import re
from typing import Any


def translate(pat: str) -> str:
    def part(found: Any) -> str:
        text: str = found[0]
        return {"*": ".*", "?": "."}.get(text) or (
            text.replace("[!", "[^") if len(text) > 1 else re.escape(text)
        )

    return re.sub(r"(?s)\[[^\]]+\]|.", part, pat)


def fnmatch(name: str, pat: str) -> bool:
    return re.fullmatch(translate(pat), name, re.DOTALL) is not None


fnmatchcase = fnmatch


def filter(names: Any, pat: str) -> list[str]:
    return [name for name in names if fnmatch(name, pat)]
