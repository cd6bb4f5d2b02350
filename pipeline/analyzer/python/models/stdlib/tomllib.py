from typing import Any

import _runtime

TOMLDecodeError = ValueError


def loads(text: str, /) -> Any:
    return _runtime.parse("toml", text)


def load(file: Any, /) -> Any:
    contents = file.read()
    return loads(contents.decode() if isinstance(contents, bytes) else contents)
