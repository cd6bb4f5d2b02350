"""Routing only: enough to find the MCP endpoint of an application."""

from typing import Any

from _host import is_unknown
from starlette.routing import Router


class APIRouter(Router):
    get = post = put = patch = delete = api_route = websocket = Router.route
    add_api_route = Router.add_route

    def include_router(self, router: Any, **options: Any) -> None:
        if not is_unknown(router):
            self.routes.extend(router.routes)


class FastAPI(APIRouter):
    def __init__(self, *, title: str = "FastAPI", **options: Any) -> None:
        super().__init__(**options)
        self.title = title
