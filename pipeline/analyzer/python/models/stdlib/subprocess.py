from typing import Any

import _host

PIPE, STDOUT, DEVNULL = -1, -2, -3


class SubprocessError(Exception):
    pass


class CalledProcessError(SubprocessError):
    pass


class TimeoutExpired(SubprocessError):
    pass


def run(*args: Any, **options: Any) -> Any:
    _host.note_process()
    return _host.unknown("run_time_input", "comes from another process")


call = check_call = check_output = getoutput = Popen = run
