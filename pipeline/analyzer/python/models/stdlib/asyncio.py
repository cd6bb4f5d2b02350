"""The event loop. The engine checks that nothing depends on when a task really runs."""

from typing import Any

import _host
import _runtime
import _tasks
from _tasks import ignore as _ignore

TimeoutError = _runtime.modules["builtins"].TimeoutError
ALL_COMPLETED = "ALL_COMPLETED"
FIRST_COMPLETED = "FIRST_COMPLETED"
FIRST_EXCEPTION = "FIRST_EXCEPTION"


class CancelledError(BaseException):
    pass


class _Block:
    __init__ = close = release = _ignore

    async def __aenter__(self) -> Any:
        return self

    async def __aexit__(self, *details: Any) -> None:
        pass

    async def acquire(self) -> bool:
        return True


Lock = Semaphore = BoundedSemaphore = Condition = _Block


class timeout(_Block):
    async def __aenter__(self) -> Any:
        if _tasks.unordered():
            raise TimeoutError
        return self


class Future(_tasks.Outcome):
    _awaited = _tasks.Outcome.result


Task = Future


class Event(_tasks.Event):
    """A task that waits is left there, since most wait for a signal to shut down."""

    _has_waiter = False

    def set(self) -> None:
        if self._has_waiter:
            _runtime.unfollowed("waking a task that waits")
        super().set()

    async def wait(self, timeout: Any = None) -> Any:
        if not self._is_set:
            self._has_waiter = True
            _runtime.wait_for_ever()
        return super().wait()


def run(main: Any, **options: Any) -> Any:
    return _host.run(main)


def get_running_loop() -> Any:
    if not _runtime.is_in_coroutine():
        raise RuntimeError("no running event loop")
    return AbstractEventLoop()


def create_task(coro: Any, **options: Any) -> Any:
    return Future()._start(lambda: coro)


ensure_future = create_task


async def gather(*awaitables: Any, return_exceptions: bool = False) -> list[Any]:
    futures = [_overlapped(awaitable, return_exceptions) for awaitable in awaitables]
    return [future.result() for future in futures]


def _overlapped(awaitable: Any, returns_errors: bool) -> Future:
    async def running() -> None:
        future._result = await awaitable
        future._is_done = True

    async def guarded() -> None:
        try:
            await running()
        except BaseException as error:
            future._result = error
            future._is_done = True

    future = Future()
    future._task = _runtime.overlap(guarded if returns_errors else running)
    return future


async def wait(fs: Any, *, timeout: Any = None, return_when: str = ALL_COMPLETED) -> Any:
    if timeout is not None or return_when != ALL_COMPLETED:
        if not any([future._is_done for future in fs]) and timeout is None:
            _runtime.wait_for_ever()
        return tuple([{future for future in fs if _tasks.unordered()} for _ in range(2)])
    for future in fs:
        future.exception()
    return set(fs), set()


async def wait_for(fut: Any, timeout: Any = None) -> Any:
    if timeout is not None and _tasks.unordered():
        raise TimeoutError
    return await fut


shield = wait_for


async def sleep(delay: Any, result: Any = None) -> Any:
    _runtime.sleep()
    return result


async def to_thread(func: Any, /, *args: Any, **options: Any) -> Any:
    _runtime.pause()
    return func(*args, **options)


class TaskGroup(_Block):
    _futures: tuple[Any, ...] = ()

    def create_task(self, coro: Any, **options: Any) -> Any:
        self._futures = (*self._futures, create_task(coro))
        return self._futures[-1]

    async def __aexit__(self, *details: Any) -> None:
        for future in self._futures if details[0] is None else ():
            future.result()


class StreamReader:
    """Connected to the standard input, as it is in a server."""

    __init__ = _ignore

    async def readline(self) -> Any:
        return (_host.read_request() + "\n").encode()

    def at_eof(self) -> bool:
        return False


class AbstractEventLoop:
    close = stop = remove_signal_handler = set_exception_handler = set_debug = _ignore
    shutdown_asyncgens = _ignore

    def add_signal_handler(self, signal: Any, callback: Any, *args: Any) -> None:
        _host.call_at_end(lambda: callback(*args))

    run_until_complete, create_task, create_future = (
        staticmethod(run),
        staticmethod(create_task),
        Future,
    )

    def call_soon(self, callback: Any, *args: Any, context: Any = None) -> Any:
        _host.call_any_time(lambda: callback(*args), "depends on when a timer fires")
        return _runtime.opaque("asyncio.Handle")()

    def call_later(self, delay: Any, callback: Any, *args: Any, context: Any = None) -> Any:
        return self.call_soon(callback, *args)

    call_soon_threadsafe = call_soon
    call_at = call_later

    def run_forever(self) -> None:
        _runtime.wait_for_ever()

    def is_running(self) -> Any:
        return _runtime.is_in_coroutine()

    def is_closed(self) -> bool:
        return False

    def run_in_executor(self, executor: Any, func: Any, *args: Any) -> Any:
        return Future()._start(_tasks.in_thread(func, *args))


class Runner(AbstractEventLoop):
    __init__ = __exit__ = _ignore
    run = staticmethod(run)

    def __enter__(self) -> Any:
        return self


get_event_loop = new_event_loop = AbstractEventLoop
set_event_loop = set_event_loop_policy = _ignore


def __getattr__(name: str) -> Any:
    if name in ("iscoroutinefunction", "iscoroutine"):
        return getattr(_runtime.import_module("inspect"), name)
    if name in ("create_subprocess_exec", "create_subprocess_shell"):
        return _runtime.import_module("subprocess").Popen
    return _runtime.opaque("asyncio." + name)
