from contextlib import asynccontextmanager
from typing import Any

import _host
from mcp._serving import Scope


class ContextManagerLifespan:
    def __init__(self, *steps: Any) -> None:
        self.steps = steps
        self.entered: list[Any] = []

    def __call__(self, server: Any) -> Scope:
        state: dict[str, Any] = {}
        for step in self.steps:
            self.entered.append(step(server))
            state.update(_host.run(self.entered[-1].__aenter__()) or {})
        return Scope(state)

    def __or__(self, other: Any) -> "ContextManagerLifespan":
        return ContextManagerLifespan(self, other)


def lifespan(function: Any) -> ContextManagerLifespan:
    return ContextManagerLifespan(asynccontextmanager(function))


Lifespan = lifespan
