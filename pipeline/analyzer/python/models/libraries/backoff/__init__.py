"""A retried function keeps its signature, and succeeds at the first attempt."""

from typing import Any


def on_exception(*args: Any, **policy: Any) -> Any:
    return lambda function: function


on_predicate = on_exception
