import os.path
from typing import Any


def __getattr__(name: str) -> Any:
    return getattr(os.path, name)
