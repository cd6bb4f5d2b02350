"""Enough of anyio to start a server."""

import asyncio
from typing import Any

import _host
import _runtime


def run(func: Any, *args: Any, backend: str = "asyncio", backend_options: Any = None) -> Any:
    return _host.run(func(*args))


class CancelScope:
    cancel_called = cancelled_caught = False

    def __init__(self, *args: Any, **options: Any) -> None:
        pass

    def __enter__(self) -> "CancelScope":
        return self

    def __exit__(self, *details: Any) -> None:
        pass

    def cancel(self, *reason: Any) -> None:
        pass


def fail_after(delay: Any, shield: bool = False) -> CancelScope:
    if delay is not None and _host.unknown("order", "depends on how long a block takes"):
        raise TimeoutError
    return CancelScope()


def move_on_after(delay: Any, shield: bool = False) -> CancelScope:
    _runtime.unfollowed("a block that is left when its time is up")
    return CancelScope()


class _TaskGroup(asyncio.TaskGroup):
    def __init__(self) -> None:
        self.cancel_scope = CancelScope()

    def start_soon(self, func: Any, *args: Any, name: Any = None) -> None:
        self.create_task(func(*args))

    async def start(self, func: Any, *args: Any, name: Any = None) -> Any:
        status = _host.unknown("unmodelled_feature", "TaskGroup.start is not modelled")
        self.create_task(func(*args, task_status=status))
        return status


def create_task_group() -> _TaskGroup:
    return _TaskGroup()


class _Threads:
    async def run_sync(self, func: Any, *args: Any, **options: Any) -> Any:
        return await asyncio.to_thread(func, *args)


to_thread = _Threads()
