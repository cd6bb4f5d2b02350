from typing import Any

import _host
import _runtime

PIPE, STDOUT, DEVNULL = -1, -2, -3


class SubprocessError(Exception):
    pass


class CalledProcessError(SubprocessError):
    pass


class TimeoutExpired(SubprocessError):
    pass


def run(*args: Any, **options: Any) -> Any:
    _host.note_process()
    result = _runtime.result_of("subprocess.run()", "comes from another process")
    return _host.may_fail(_host.note_call("subprocess.run", result, *args, **options))


def getoutput(command: Any, **options: Any) -> Any:
    return run(command, shell=True)


call = check_call = check_output = Popen = run
getstatusoutput = getoutput
