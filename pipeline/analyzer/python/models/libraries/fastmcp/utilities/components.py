from typing import Any, Self

from _host import is_unknown
from mcp import types
from pydantic import BaseModel
from pydantic._unknowns import is_a, is_given, is_same

from .._versions import V3, VERSION


class FastMCPComponent(BaseModel):
    """A tool, prompt, resource or template."""

    model_config = {"extra": "allow"}
    KEY_PREFIX = ""
    # 2.x lists a mounted component under a key of its own.
    _key = None

    name: str
    version: Any = None
    title: str | None = None
    description: str | None = None
    icons: list[types.Icon] | None = None
    tags: Any = None
    meta: dict[str, Any] | None = None
    enabled: Any = True
    fn: Any = None

    def model_post_init(self, context: Any, /) -> None:
        self.tags = self.tags if is_unknown(self.tags) else set(self.tags or ())
        self.version = str(self.version) if is_given(self.version) else None
        if not is_given(self.enabled):
            self.enabled = True

    def _identity(self) -> Any:
        return self.name

    @classmethod
    def make_key(cls, identifier: str) -> str:
        return f"{cls.KEY_PREFIX}:{identifier}"

    @property
    def key(self) -> Any:
        if V3:
            return f"{self.KEY_PREFIX}:{self._identity()}@{self.version or ''}"
        return self._key or self._identity()

    def model_copy(
        self, *, update: dict[str, Any] | None = None, deep: bool = False, key: Any = None
    ) -> Self:
        twin = super().model_copy(update=update, deep=deep)
        if is_given(key):
            twin._key = key
        return twin

    def enable(self) -> None:
        self._switch(True)

    def disable(self) -> None:
        self._switch(False)

    def _switch(self, enabled: bool) -> None:
        if V3:
            raise NotImplementedError(
                "Since FastMCP 3, components are enabled and disabled through their server"
            )
        self.enabled = enabled

    def get_meta(self, include_fastmcp_meta: Any = None) -> Any:
        if VERSION < (2, 11):
            return None
        if is_unknown(self.meta) or is_same(include_fastmcp_meta, False):
            return self.meta if is_unknown(self.meta) else self.meta or None
        meta = dict(self.meta or {})
        name = "fastmcp" if V3 else "_fastmcp"
        own = {key: value for key, value in meta.get(name, {}).items() if not key.startswith("_")}
        own["tags"] = sorted(self.tags)
        if is_given(self.version):
            own["version"] = self.version
        return {**meta, name: own}

    def _listed(self, kind: Any, fields: dict[str, Any], overrides: dict[str, Any]) -> Any:
        shown = {
            "name": self.name,
            "title": self.title,
            "description": self.description,
            "icons": self.icons,
        }
        shown["_meta"] = self.get_meta(overrides.pop("include_fastmcp_meta", None))
        return kind(**{**shown, **fields, **overrides})


def with_app(options: dict[str, Any]) -> dict[str, Any]:
    """A decorator's options, with its `app` folded into `meta`."""
    app = options.pop("app", None)
    if is_given(app) and not is_same(app, False):
        interface = (
            app.model_dump(by_alias=True, exclude_none=True) if is_a(app, BaseModel) else app
        )
        options["meta"] = {**(options.get("meta") or {}), "ui": interface}
    return options


class Declaration:
    """What a decorator leaves on a function, for a server to register later."""

    def __init__(self, kind: str, options: dict[str, Any]) -> None:
        self.type = kind
        self.options = options

    def __getattr__(self, name: str) -> Any:
        return self.options.get(name, True if name == "enabled" else None)


def declare(function: Any, kind: str, options: dict[str, Any]) -> Any:
    if not is_unknown(function):
        getattr(function, "__func__", function).__fastmcp__ = Declaration(kind, options)
    return function


def declared_options(function: Any, kind: str) -> dict[str, Any]:
    declaration: Any = None if is_unknown(function) else getattr(function, "__fastmcp__", None)
    return (
        dict(declaration.options)
        if is_a(declaration, Declaration) and declaration.type == kind
        else {}
    )


def as_decorator(name_or_fn: Any, options: dict[str, Any], apply: Any) -> Any:
    """Serves `@tool`, `@tool("name")` and `@tool(name=...)` alike."""
    if is_unknown(name_or_fn):
        # Whether it is a function or a name, something unknown is registered.
        apply(name_or_fn, options)
        return name_or_fn
    if isinstance(name_or_fn, str):
        options["name"] = name_or_fn
    elif name_or_fn is not None:
        return apply(name_or_fn, options)
    return lambda function: apply(function, dict(options))
