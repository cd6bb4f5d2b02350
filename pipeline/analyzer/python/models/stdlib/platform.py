from typing import Any

import _runtime


def __getattr__(name: str) -> Any:
    return _runtime.of_machine("platform." + name)
