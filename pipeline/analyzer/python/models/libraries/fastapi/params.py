"""The markers that say where a parameter of an endpoint comes from."""

from typing import Any


class Param:
    """`place` is as OpenAPI spells it. The options are those of a pydantic field."""

    place = ""

    def __init__(self, default: Any = ..., **options: Any) -> None:
        self.default = default
        self.options = options


class Query(Param):
    place = "query"


class Path(Param):
    place = "path"


class Body(Param):
    place = "body"


class Depends:
    def __init__(self, dependency: Any = None, **options: Any) -> None:
        self.dependency = dependency
