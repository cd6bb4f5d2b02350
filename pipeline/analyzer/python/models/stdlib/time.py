from typing import Any

import _host
import _runtime

_MOST_NAPS = 30
_naps = [0]


def time() -> Any:
    return _runtime.derived(_host.unknown("machine_state", "depends on the clock"), float)


time_ns = monotonic = monotonic_ns = perf_counter = process_time = time


def strftime(*args: Any) -> Any:
    return _host.unknown_text("machine_state", "depends on the clock")


ctime = asctime = strftime


def sleep(seconds: Any) -> None:
    """A program that keeps sleeping is waiting for something."""
    naps = _naps[0]
    _naps[0] = 1 if _host.is_unknown(naps) else (naps + 1) % _MOST_NAPS
    if not _naps[0]:
        _runtime.wait_for_ever()
