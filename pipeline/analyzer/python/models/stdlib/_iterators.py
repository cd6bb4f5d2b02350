"""The built-ins that take items from an iterator one at a time."""

from typing import Any

_END = object()


def has_truth(items: Any, wanted: bool) -> bool:
    for item in items:
        if bool(item) is wanted:
            return True
    return False


def has_item(items: Any, wanted: Any) -> bool:
    return has_truth((item is wanted or item == wanted for item in items), True)


def numbered(items: Any, number: int) -> Any:
    for item in items:
        yield number, item
        number += 1


def zipped(iterators: Any, is_strict: bool) -> Any:
    for first in iterators[0]:
        row = [first]
        for iterator in iterators[1:]:
            try:
                row.append(next(iterator))
            except StopIteration:
                if is_strict:
                    raise ValueError("the arguments of zip() differ in length") from None
                return
        yield tuple(row)
    if is_strict and any(next(iterator, _END) is not _END for iterator in iterators[1:]):
        raise ValueError("the arguments of zip() differ in length")


def until(function: Any, sentinel: Any) -> Any:
    while True:
        try:
            item = function()
        except StopIteration:
            return
        if item == sentinel:
            return
        yield item


def items_by_index(sequence: Any) -> Any:
    position = 0
    while True:
        try:
            item = sequence[position]
        except (IndexError, StopIteration):
            return
        yield item
        position += 1
