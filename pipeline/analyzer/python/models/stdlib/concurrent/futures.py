from typing import Any

import _runtime

TimeoutError = _runtime.modules["builtins"].TimeoutError


class Future:
    _result: Any = None

    def result(self, timeout: Any = None) -> Any:
        return self._result


class ThreadPoolExecutor:
    def __init__(self, *args: Any, **options: Any) -> None:
        pass

    __exit__ = shutdown = __init__

    def __enter__(self) -> Any:
        return self

    def submit(self, function: Any, /, *args: Any, **options: Any) -> Future:
        async def running() -> Any:
            return function(*args, **options)

        future = Future()
        future._result = _runtime.in_background(running())
        return future

    def map(self, function: Any, *iterables: Any) -> Any:
        return map(function, *iterables)


def as_completed(futures: Any, timeout: Any = None) -> Any:
    return iter(futures)
