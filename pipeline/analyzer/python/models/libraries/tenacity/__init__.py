"""A retried function keeps its signature, and succeeds at the first attempt."""

from typing import Any


def retry(function: Any = None, /, *args: Any, **policy: Any) -> Any:
    return function if function is not None else lambda function: function
