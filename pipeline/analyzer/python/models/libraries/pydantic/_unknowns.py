"""Tests that always answer for certain, so that an unknown value spoils nothing but itself."""

from typing import Any

import _host
from _host import is_a, is_given, surely
from _host import is_same as is_same


def unmodelled(feature: str) -> Any:
    return _host.unknown("unmodelled_feature", f"{feature} is not modelled")


def is_subclass(value: Any, classes: Any) -> bool:
    return is_a(value, type) and surely(issubclass(value, classes))


def without_none(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if is_given(value)}
