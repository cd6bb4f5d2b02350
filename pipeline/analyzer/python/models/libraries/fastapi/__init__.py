"""Routing: enough to find the MCP endpoint of an application, and to describe the others."""

from collections.abc import Callable
from typing import Any

from _host import is_unknown
from starlette.routing import Router

from .params import Body, Depends, Path, Query

__all__ = ["APIRouter", "Body", "Depends", "FastAPI", "Path", "Query"]

# A router's options that reach the description of its endpoints.
SHARED_OPTIONS = ("tags", "dependencies", "responses", "include_in_schema")


class _Operation:
    def __init__(self, method: str, path: str, endpoint: Any, options: dict[str, Any]) -> None:
        self.method = method
        self.path = path
        self.endpoint = endpoint
        self.options = options

    def within(self, outer: dict[str, Any]) -> "_Operation":
        options = {**self.options, **{key: outer[key] for key in SHARED_OPTIONS if key in outer}}
        options["tags"] = [*(outer.get("tags") or []), *(self.options.get("tags") or [])]
        return _Operation(self.method, outer.get("prefix", "") + self.path, self.endpoint, options)


def _for_method(method: str) -> Any:
    def decorator(self: "APIRouter", path: str, **options: Any) -> Any:
        return self.api_route(path, methods=[method], **options)

    return decorator


class APIRouter(Router):
    get, post, put, patch, delete = map(_for_method, ("get", "post", "put", "patch", "delete"))
    websocket = Router.route

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._options = options
        self._operations: list[Any] = []

    def add_api_route(self, path: str, endpoint: Any, **options: Any) -> None:
        self.add_route(path, endpoint)
        for method in options.get("methods") or ["get"]:
            operation = _Operation(method.lower(), path, endpoint, options)
            self._operations.append(operation.within(self._options))

    def api_route(self, path: str, **options: Any) -> Callable[[Any], Any]:
        def register(endpoint: Any) -> Any:
            self.add_api_route(path, endpoint, **options)
            return endpoint

        return register

    def include_router(self, router: Any, **options: Any) -> None:
        if is_unknown(router):
            self._operations.append(router)
            return
        self.routes.extend(router.routes)
        self._operations += [it.within(options).within(self._options) for it in router._operations]


class FastAPI(APIRouter):
    def __init__(self, *, title: str = "FastAPI", **options: Any) -> None:
        super().__init__(**options)
        self.title = title

    def openapi(self) -> Any:
        from ._openapi import describe

        return describe(self._operations)
