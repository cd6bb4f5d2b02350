from typing import Any

import _host


def __getattr__(name: str) -> Any:
    return _host.unknown("machine_state", f"depends on `locale.{name}`")
