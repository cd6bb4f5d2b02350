"""Tasks run to their end as soon as they are made, and nothing ever has to wait."""

from typing import Any

import _host
import _runtime

TimeoutError = _runtime.modules["builtins"].TimeoutError


class CancelledError(BaseException):
    pass


def _ignore(*args: Any, **options: Any) -> None:
    pass


class _Block:
    __init__ = close = release = _ignore

    async def __aenter__(self) -> Any:
        return self

    async def __aexit__(self, *details: Any) -> None:
        pass

    async def acquire(self) -> bool:
        return True


Lock = Semaphore = BoundedSemaphore = Condition = timeout = _Block


class Future:
    cancel = add_done_callback = set_name = exception = _ignore

    def __init__(self, **options: Any) -> None:
        self._results: list[Any] = []

    def set_result(self, result: Any) -> None:
        self._results.append(result)

    def done(self) -> bool:
        return bool(self._results)

    def result(self) -> Any:
        return self._results[0] if self._results else _runtime.wait_for_ever()

    _awaited = result


Task = Future


class Event(Future):
    is_set = Future.done

    def set(self) -> None:
        self.set_result(True)

    def clear(self) -> None:
        self._results = []

    async def wait(self) -> Any:
        return self.result()


def run(main: Any, **options: Any) -> Any:
    return _host.run(main)


def create_task(coro: Any, **options: Any) -> Any:
    task = Future()
    task.set_result(_runtime.in_background(coro))
    return task


ensure_future = create_task


async def gather(*awaitables: Any, **options: Any) -> list[Any]:
    return [_runtime.in_background(awaitable) for awaitable in awaitables]


async def wait(awaitables: Any, **options: Any) -> tuple[set[Any], set[Any]]:
    return set(awaitables), set()


async def wait_for(fut: Any, timeout: Any = None) -> Any:
    return await fut


shield = wait_for


async def sleep(delay: Any, result: Any = None) -> Any:
    _runtime.import_module("time").sleep(delay)
    return result


async def to_thread(func: Any, /, *args: Any, **options: Any) -> Any:
    return func(*args, **options)


class TaskGroup(_Block):
    create_task = staticmethod(create_task)


class StreamReader:
    """Connected to the standard input, as it is in a server."""

    __init__ = _ignore

    async def readline(self) -> Any:
        return _runtime.import_module("_stdio").next_line().encode()

    def at_eof(self) -> bool:
        return False


class AbstractEventLoop:
    close = stop = add_signal_handler = remove_signal_handler = set_exception_handler = (
        set_debug
    ) = _ignore
    call_later = call_soon = call_soon_threadsafe = shutdown_asyncgens = _ignore
    run_until_complete, create_task, create_future = (
        staticmethod(run),
        staticmethod(create_task),
        Future,
    )

    def run_forever(self) -> None:
        _runtime.wait_for_ever()

    def is_running(self) -> bool:
        return False

    is_closed = is_running

    async def run_in_executor(self, executor: Any, func: Any, *args: Any) -> Any:
        return func(*args)


class Runner(AbstractEventLoop):
    __init__ = __exit__ = _ignore
    run = staticmethod(run)

    def __enter__(self) -> Any:
        return self


get_event_loop = get_running_loop = new_event_loop = AbstractEventLoop
set_event_loop = set_event_loop_policy = _ignore


def __getattr__(name: str) -> Any:
    if name in ("iscoroutinefunction", "iscoroutine"):
        return getattr(_runtime.import_module("inspect"), name)
    if name in ("create_subprocess_exec", "create_subprocess_shell"):
        return _runtime.import_module("subprocess").Popen
    return _runtime.opaque("asyncio." + name)
