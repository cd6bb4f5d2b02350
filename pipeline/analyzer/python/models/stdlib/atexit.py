from typing import Any


def register(func: Any, /, *args: Any, **options: Any) -> Any:
    return func
