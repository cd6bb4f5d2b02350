"""What tasks and threads have in common. Each runs as soon as it is made, ahead of its time."""

from typing import Any

import _host
import _runtime


def unordered(kind: type | None = bool) -> Any:
    return _runtime.derived(_host.unknown("order", "depends on when a task runs"), kind)


def ignore(*args: Any, **options: Any) -> None:
    pass


class Outcome:
    """The result of work that is done elsewhere, or later."""

    _is_synchronized = True
    _task: Any = None
    _is_done = False
    _error: Any = None
    _result: Any
    set_name = ignore

    def __init__(self, **options: Any) -> None:
        pass

    def __class_getitem__(cls, item: Any) -> Any:
        return cls

    def _start(self, work: Any) -> Any:
        async def running() -> None:
            try:
                self._result = await work()
            except BaseException as error:
                self._error = error
            self._is_done = True

        self._task = _runtime.spawn(running)
        return self

    def set_result(self, result: Any) -> None:
        self._result = result
        self._is_done = True
        self._task = _runtime.hand_over()

    def set_exception(self, error: Any) -> None:
        self._error = error
        self.set_result(None)

    def add_done_callback(self, callback: Any, **options: Any) -> None:
        _host.call_any_time(lambda: callback(self), "depends on when a task ends")

    def done(self) -> Any:
        return unordered() if self._task is not None or _runtime.is_in_task() else self._is_done

    def cancel(self, *args: Any, **options: Any) -> Any:
        """The work may not have been done, so waiting for it no longer puts it in order."""
        self._task = None
        self._error = _runtime.import_module("asyncio").CancelledError() if unordered() else None
        self._result = unordered(None)
        self._is_done = True
        return unordered()

    def cancelled(self) -> Any:
        return unordered()

    def exception(self, timeout: Any = None) -> Any:
        self._wait()
        return self._error

    def _wait(self) -> None:
        if not self._is_done:
            if not _runtime.is_in_task():
                _runtime.wait_for_ever()
            # Code that has yet to run may finish it.
            _runtime.sleep()
            self._result = unordered(None)
        _runtime.wait_for(self._task)

    def result(self, timeout: Any = None) -> Any:
        if timeout is not None and unordered():
            raise TimeoutError
        self._wait()
        if self._error is not None:
            raise self._error
        return self._result


class Event:
    _is_synchronized = True
    _task: Any = None
    _is_set = False

    def set(self) -> None:
        self._is_set = True
        self._task = _runtime.hand_over()

    def clear(self) -> None:
        self._is_set = False

    def is_set(self) -> Any:
        return unordered() if self._task is not None or _runtime.is_in_task() else self._is_set

    def wait(self, timeout: Any = None) -> Any:
        if timeout is not None or _runtime.is_in_task():
            _runtime.sleep()
            return True if timeout is None else self.is_set()
        if not self._is_set:
            _runtime.wait_for_ever()
        _runtime.wait_for(self._task)
        return True


def in_thread(function: Any, /, *args: Any, **options: Any) -> Any:
    async def work() -> Any:
        return function(*args, **options)

    return work
