from typing import Any

import _host


def register(func: Any, /, *args: Any, **options: Any) -> Any:
    _host.call_at_end(lambda: func(*args, **options))
    return func
