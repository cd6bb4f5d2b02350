from typing import Any

import _host
import _runtime


class UUID:
    def __init__(self, hex: Any = None, **options: Any) -> None:
        self.hex = (
            _runtime.opaque("uuid.UUID")()
            if hex is None
            else hex.strip("{}").replace("-", "").lower()
        )

    def __str__(self) -> str:
        return "-".join(
            [self.hex[start:end] for start, end in ((0, 8), (8, 12), (12, 16), (16, 20), (20, 32))]
        )


def uuid4() -> UUID:
    return UUID(_host.unknown_text("machine_state", "is random"))


uuid1 = uuid4
