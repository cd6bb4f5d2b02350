"""Enough of anyio to start a server. A group runs its tasks, in order, when its block ends."""

from typing import Any

import _host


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


fail_after = move_on_after = CancelScope


class _TaskGroup:
    def __init__(self) -> None:
        self.cancel_scope = CancelScope()
        self._pending: list[tuple[Any, tuple[Any, ...]]] = []

    async def __aenter__(self) -> "_TaskGroup":
        return self

    def start_soon(self, func: Any, *args: Any, name: Any = None) -> None:
        self._pending.append((func, args))

    async def start(self, func: Any, *args: Any, name: Any = None) -> Any:
        return _host.unknown("unmodelled_feature", "TaskGroup.start is not modelled")

    async def __aexit__(self, kind: Any, *details: Any) -> None:
        if kind is None:
            for func, args in self._pending:
                await func(*args)


def create_task_group() -> _TaskGroup:
    return _TaskGroup()


class _Threads:
    async def run_sync(self, func: Any, *args: Any, **options: Any) -> Any:
        return func(*args)


to_thread = _Threads()
