"""`Decimal` as a type and as a constant."""

from typing import Any

import _runtime


class Decimal:
    def __init__(self, value: Any = "0") -> None:
        self._text = (
            _runtime.opaque("decimal.Decimal")() if isinstance(value, float) else str(value)
        )

    def __str__(self) -> str:
        return str(self._text)

    def __lt__(self, other: object = None) -> Any:
        return _runtime.opaque("decimal.compare")()

    __le__ = __gt__ = __ge__ = __eq__ = __bool__ = __lt__
