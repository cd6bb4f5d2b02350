"""A thread runs as soon as it is started."""

from typing import Any

import _runtime


def _ignore(*args: Any, **options: Any) -> None:
    pass


class Lock:
    __init__ = __exit__ = release = notify = notify_all = _ignore

    def acquire(self, *args: Any, **options: Any) -> bool:
        return True

    __enter__ = acquire


RLock = Semaphore = BoundedSemaphore = Condition = Lock


class Event:
    _is_set = False

    def set(self) -> None:
        self._is_set = True

    def clear(self) -> None:
        self._is_set = False

    def is_set(self) -> bool:
        return self._is_set

    def wait(self, timeout: Any = None) -> bool:
        if not self._is_set and timeout is None:
            _runtime.wait_for_ever()
        _runtime.import_module("time").sleep(timeout)
        return self._is_set


class local:
    def __getattr__(self, name: str) -> Any:
        raise AttributeError(name)


class Thread:
    join = setDaemon = _ignore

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
        async def running() -> None:
            self.run()

        _runtime.in_background(running())


_main = Thread(name="MainThread")


def main_thread() -> Thread:
    return _main


current_thread = main_thread
