from typing import Any

import _host
import _runtime


def time() -> Any:
    return _runtime.derived(_host.unknown("machine_state", "depends on the clock"), float)


time_ns = monotonic = monotonic_ns = perf_counter = process_time = time


def strftime(*args: Any) -> Any:
    return _host.unknown_text("machine_state", "depends on the clock")


ctime = asctime = strftime


def sleep(seconds: Any) -> None:
    _runtime.sleep()
