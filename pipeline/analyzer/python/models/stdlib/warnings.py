from contextlib import nullcontext
from typing import Any


def warn(*args: Any, **options: Any) -> None:
    pass


filterwarnings = simplefilter = resetwarnings = warn


def catch_warnings(**options: Any) -> Any:
    return nullcontext([])


def deprecated(message: str, /, **options: Any) -> Any:
    return lambda target: target
