from functools import wraps
from typing import Any

import _host
import _runtime


class AbstractContextManager:
    def __enter__(self) -> Any:
        return self

    def __exit__(self, *details: Any) -> Any:
        return None


class AbstractAsyncContextManager:
    async def __aenter__(self) -> Any:
        return self

    async def __aexit__(self, *details: Any) -> Any:
        return None


class ContextDecorator:
    def __call__(self: Any, function: Any) -> Any:
        @wraps(function)
        def inside(*args: Any, **options: Any) -> Any:
            with self:
                return function(*args, **options)

        return inside


AsyncContextDecorator = ContextDecorator


class nullcontext(AbstractContextManager, AbstractAsyncContextManager):
    def __init__(self, enter_result: Any = None) -> None:
        self.enter_result = enter_result

    def __enter__(self) -> Any:
        return self.enter_result

    async def __aenter__(self) -> Any:
        return self.__enter__()


class closing(nullcontext):
    def __exit__(self, *details: Any) -> None:
        self.enter_result.close()


class aclosing(nullcontext):
    async def __aexit__(self, *details: Any) -> None:
        await self.enter_result.aclose()


class redirect_stdout(nullcontext):
    def __enter__(self) -> Any:
        """What is printed from here on is not followed."""
        if hasattr(self.enter_result, "_contents"):
            self.enter_result._contents = _runtime.opaque("contextlib.redirect_stdout")()
        return self.enter_result


redirect_stderr = redirect_stdout


class _GeneratorContext(nullcontext):
    def __init__(self, start: Any) -> None:
        self._start = start

    def __enter__(self) -> Any:
        self._generator = self._start()
        return _runtime.first_item(self._generator)

    def __exit__(self, *details: Any) -> Any:
        if _runtime.finish(self._generator, details[1]):
            return details[0] is not None
        raise RuntimeError("generator didn't stop")

    async def __aexit__(self, *details: Any) -> Any:
        return self.__exit__(*details)

    def __call__(self, function: Any) -> Any:
        @wraps(function)
        def inside(*args: Any, **options: Any) -> Any:
            with _GeneratorContext(self._start):
                return function(*args, **options)

        return inside


def contextmanager(function: Any) -> Any:
    @wraps(function)
    def manager(*args: Any, **options: Any) -> Any:
        return _GeneratorContext(lambda: function(*args, **options))

    return manager


asynccontextmanager = contextmanager


class suppress(AbstractContextManager):
    def __init__(self, *exceptions: Any) -> None:
        self._exceptions = exceptions

    def __exit__(self, *details: Any) -> Any:
        return details[0] is not None and _runtime.is_caught(details[1], self._exceptions)


class ExitStack(AbstractContextManager, AbstractAsyncContextManager):
    _exits: tuple[Any, ...] = ()

    def enter_context(self, manager: Any) -> Any:
        entered = manager.__enter__()
        self._exits = (*self._exits, manager.__exit__)
        return entered

    async def enter_async_context(self, manager: Any) -> Any:
        entered = await manager.__aenter__()
        self._exits = (*self._exits, manager.__aexit__)
        return entered

    def callback(self, callback: Any, /, *args: Any, **options: Any) -> Any:
        async def leave(*details: Any) -> None:
            await callback(*args, **options)

        self._exits = (*self._exits, leave)
        return callback

    def push(self, exit: Any) -> Any:
        method = getattr(exit, "__aexit__", None) or getattr(exit, "__exit__", exit)
        self._exits = (*self._exits, method)
        return exit

    push_async_callback = callback
    push_async_exit = push

    def pop_all(self) -> Any:
        other = type(self)()
        other._exits = self._exits
        self._exits = ()
        return other

    def __exit__(self, *details: Any) -> Any:
        exits = self.pop_all()._exits
        is_swallowed = False
        for leave in reversed(exits):
            if _host.run(leave(*details)):
                details = (None, None, None)
                is_swallowed = True
        return is_swallowed

    async def __aexit__(self, *details: Any) -> Any:
        return self.__exit__(*details)

    def close(self) -> None:
        self.__exit__(None, None, None)

    async def aclose(self) -> None:
        self.close()


AsyncExitStack = ExitStack
