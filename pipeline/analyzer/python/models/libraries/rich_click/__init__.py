"""rich-click changes only how click's help looks."""

from typing import Any

import click


def __getattr__(name: str) -> Any:
    return getattr(click, name.removeprefix("Rich"))
