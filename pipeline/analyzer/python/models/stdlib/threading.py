"""Threads. The engine checks that nothing depends on when one really runs."""

from typing import Any

import _host
import _runtime
import _tasks
from _tasks import ignore as _ignore


class Lock:
    __init__ = __exit__ = release = notify = notify_all = _ignore

    def acquire(self, *args: Any, **options: Any) -> bool:
        return True

    __enter__ = acquire


RLock = Semaphore = BoundedSemaphore = Condition = Lock


Event = _tasks.Event


class local:
    def __getattr__(self, name: str) -> Any:
        raise AttributeError(name)


class Thread:
    setDaemon = _ignore

    def __init__(
        self,
        group: Any = None,
        target: Any = None,
        name: Any = None,
        args: Any = (),
        kwargs: Any = None,
        *,
        daemon: Any = None,
    ) -> None:
        self.name, self.daemon = name, daemon
        self._run: Any = lambda: target and target(*args, **(kwargs or {}))

    def run(self) -> None:
        self._run()

    def start(self) -> None:
        self._outcome = _tasks.Outcome()._start(_tasks.in_thread(self.run))

    def join(self, timeout: Any = None) -> None:
        if timeout is None:
            self._outcome.exception()

    def is_alive(self) -> Any:
        return _tasks.unordered()


class Timer(Thread):
    cancel = join = _ignore

    def __init__(self, interval: Any, function: Any, args: Any = None, kwargs: Any = None) -> None:
        super().__init__(target=function, args=args or (), kwargs=kwargs)

    def start(self) -> None:
        _host.call_any_time(lambda: self.run(), "depends on when a timer fires")


_main = Thread(name="MainThread")


def main_thread() -> Thread:
    return _main


def current_thread() -> Any:
    return _tasks.unordered(object) if _runtime.is_in_task() else _main
