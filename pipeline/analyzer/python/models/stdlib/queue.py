"""A task takes unknown items from a queue, since code that has yet to run may put them there."""

from typing import Any

import _runtime
from _tasks import ignore, unordered


class Empty(Exception):
    pass


class Full(Exception):
    pass


class Queue:
    _is_synchronized = True
    _is_shared = False
    task_done = ignore

    def __init__(self, maxsize: int = 0) -> None:
        self.maxsize = maxsize
        self._entries: tuple[Any, ...] = ()

    def __class_getitem__(cls, item: Any) -> Any:
        return cls

    def put(self, item: Any, block: bool = True, timeout: float | None = None) -> None:
        if self._is_shared:
            _runtime.escape(item)
        self._entries = (*self._entries, (item, _runtime.hand_over()))

    def get(self, block: bool = True, timeout: float | None = None) -> Any:
        if _runtime.is_in_task() or self._is_shared:
            self._is_shared = True
            _runtime.escape(self._entries)
            if (timeout is not None or not block) and unordered():
                raise Empty
            _runtime.sleep()
            return unordered(None)
        if not self._entries:
            if block and timeout is None:
                _runtime.wait_for_ever()
            raise Empty
        item, task = self._entries[0]
        self._entries = self._entries[1:]
        _runtime.wait_for(task)
        return item

    def get_nowait(self) -> Any:
        return self.get(block=False)

    def qsize(self) -> Any:
        is_ordered = all([task is None for _, task in self._entries])
        is_own = is_ordered and not self._is_shared and not _runtime.is_in_task()
        return len(self._entries) if is_own else unordered(int)

    def empty(self) -> bool:
        return not self.qsize()

    put_nowait = put


SimpleQueue = Queue
