from typing import Any

from .._serving import Scope, streams


def stdio_server(stdin: Any = None, stdout: Any = None) -> Scope:
    return streams("stdio")
