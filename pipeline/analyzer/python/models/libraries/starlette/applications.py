from typing import Any

from .routing import Router


class Starlette(Router):
    def __init__(self, debug: bool = False, routes: Any = None, **options: Any) -> None:
        super().__init__(routes, **options)
