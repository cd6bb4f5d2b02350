from typing import Any

import _runtime
import _tasks

TimeoutError = _runtime.modules["builtins"].TimeoutError


Future = _tasks.Outcome


class ThreadPoolExecutor:
    _is_synchronized = True
    _futures: tuple[Any, ...] = ()
    __init__ = _tasks.ignore

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *details: Any) -> None:
        self.shutdown()

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        for future in self._futures if wait and not cancel_futures else ():
            future.exception()

    def submit(self, function: Any, /, *args: Any, **options: Any) -> Any:
        future = Future()._start(_tasks.in_thread(function, *args, **options))
        self._futures = (*self._futures, future)
        return future

    def map(self, function: Any, *iterables: Any) -> Any:
        futures = [self.submit(function, *row) for row in zip(*iterables, strict=False)]
        return (future.result() for future in futures)


def as_completed(futures: Any, timeout: Any = None) -> Any:
    """A set stands for an order that is not known."""
    return iter(set(futures))
