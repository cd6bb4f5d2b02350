import os
from typing import Any

import _runtime


def gettempdir() -> str:
    return _runtime.temporary_folder


def mkdtemp(*args: Any, **options: Any) -> str:
    folder = _runtime.temporary_folder * 2
    os.makedirs(folder)
    return folder
