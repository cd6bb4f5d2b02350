"""Lets the type checker find the model, which is imported as a top-level module."""

from stdlib._tasks import *  # noqa: F403
