"""A generator's context manager runs to its `yield`. What follows only cleans up, and is left \
out."""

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


closing = aclosing = redirect_stdout = redirect_stderr = nullcontext


class _GeneratorContext(nullcontext, ContextDecorator):
    def __enter__(self) -> Any:
        generator = self.enter_result()
        return generator if _host.is_unknown(generator) else _runtime.first_yield(generator)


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
        return details[1] is not None and isinstance(details[1], self._exceptions)


class ExitStack(AbstractContextManager, AbstractAsyncContextManager):
    def enter_context(self, manager: Any) -> Any:
        return manager.__enter__()

    async def enter_async_context(self, manager: Any) -> Any:
        return await manager.__aenter__()

    def callback(self, callback: Any, /, *args: Any, **options: Any) -> Any:
        return callback

    push = push_async_callback = push_async_exit = callback

    def pop_all(self) -> Any:
        return self

    def close(self) -> None:
        pass

    async def aclose(self) -> None:
        pass


AsyncExitStack = ExitStack
