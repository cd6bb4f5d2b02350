# /// script
# dependencies = ["mcp==1.30.0", "pydantic==2.14.4"]
# ///
"""The decorator API's options, and ways of registering without a decorator."""

from __future__ import annotations

import functools
import inspect
from contextlib import asynccontextmanager
from typing import Annotated

from mcp.types import Annotations, Icon, ToolAnnotations
from pydantic import BaseModel, Field
from mcp.server.fastmcp import Context, FastMCP
from mcp.server.fastmcp.prompts import base
from mcp.server.fastmcp.resources import TextResource

ICON = Icon(src="https://example.com/i.png", mimeType="image/png")


class Query(BaseModel):
    words: list[Word]


class Word(BaseModel):
    text: str


class Subclass(FastMCP):
    async def list_tools(self):
        return [tool for tool in await super().list_tools() if tool.name != "hidden"]


@asynccontextmanager
async def lifespan(app):
    app.add_tool(late, name="from_lifespan")
    yield {}


def late(value: int): ...


server = Subclass("features", instructions="Read first.", website_url="https://example.com", icons=[ICON], lifespan=lifespan)


def logged(function):
    @functools.wraps(function)
    async def wrapper(*args, **kwargs):
        return await function(*args, **kwargs)

    return wrapper


@server.tool(title="Shown", annotations=ToolAnnotations(title="Hint", readOnlyHint=True, openWorldHint=False), icons=[ICON], meta={"k": [1]})
@logged
async def decorated(query: Query, ctx: Context | None = None, limit: Annotated[int, Field(le=5)] = 1) -> Query:
    """Behind a wrapper, with annotations that are strings."""


@server.tool(annotations={"destructiveHint": False, "idempotent_hint": True, "custom": 1})
def hints_from_a_dict(*values: int, **options): ...


class Shelf:
    def __init__(self, app):
        app.tool()(self.take)
        app.add_tool(self.take, name="take_again", description="Another name")

    def take(self, book: str) -> None:
        """Take a book."""


Shelf(server)


def built(**arguments): ...


built.__signature__ = inspect.Signature([inspect.Parameter("made", inspect.Parameter.KEYWORD_ONLY, annotation=int, default=2)])
for name in ("first", "removed", "hidden", "first"):
    built.__doc__ = f"Made for {name}."
    server.add_tool(built, name=name)
server.remove_tool("removed")
server._tool_manager._tools["first"].parameters["properties"]["made"]["description"] = "Edited afterwards"


@server.prompt(title="Summary", icons=[ICON])
def summarise(ctx: Context, text: Annotated[str, Field(description="What to shorten")], words: int = 10) -> list[base.Message]:
    """Shorten a text."""


server.add_prompt(base.Prompt.from_function(late, name="added"))
server.add_resource(TextResource(uri="text://host/read me", text="", title="Read me"))


@server.resource("data://all", title="All", annotations=Annotations(audience=["user"], priority=1), meta={"a": 1}, icons=[ICON])
def everything() -> str: ...


@server.resource("data://{kind}/{id}", title="One")
def one(kind: str, id: int, ctx: Context) -> str:
    """A single record."""


server._mcp_server.version = "3.1"
server.run(transport="stdio")
