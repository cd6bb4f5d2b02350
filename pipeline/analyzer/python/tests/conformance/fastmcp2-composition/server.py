# /// script
# dependencies = ["fastmcp==2.14.7", "mcp==1.30.0", "pydantic==2.14.4"]
# ///
"""Mounting, importing, tags, middleware and transformed tools."""

import asyncio
from contextlib import asynccontextmanager

from fastmcp import Context, FastMCP
from fastmcp.contrib.mcp_mixin import MCPMixin, mcp_tool
from fastmcp.server.dependencies import get_http_headers
from fastmcp.server.middleware import Middleware
from fastmcp.server.middleware.timing import TimingMiddleware
from fastmcp.tools import Tool
from fastmcp.tools.tool_transform import ArgTransform


class Hide(Middleware):
    async def on_list_tools(self, context, call_next):
        assert not get_http_headers()
        return [tool for tool in await call_next(context) if "secret" not in tool.tags]


def make_child(name):
    child = FastMCP(name)

    @child.tool(tags={"read"})
    def look(where: str, ctx: Context) -> str:
        """Look around."""

    @child.tool(tags={"write"})
    def change(what: str): ...

    @child.tool(tags={"secret"})
    def whisper(): ...

    @child.prompt
    def ask(): ...

    @child.resource("data://all")
    def everything(): ...

    @child.resource("data://one/{id}")
    def one(id: str): ...

    return child


def search(query: str, page: int = 1, token: str = "t"):
    """Search."""


class Handmade(Tool):
    colour: str = "red"

    async def run(self, arguments): ...


class Mixed(MCPMixin):
    @mcp_tool(description="From a mixin")
    def method(self, a: int): ...


@asynccontextmanager
async def lifespan(app):
    app.tool(search, name="from_lifespan")
    yield {}


server = FastMCP("composition", lifespan=lifespan, exclude_tags={"write"})
server.add_middleware(TimingMiddleware())
server.add_middleware(Hide())
plain = Tool.from_function(search, name="plain")
server.add_tool(plain)
changes = {"query": ArgTransform(name="q", description="Words"), "token": ArgTransform(hide=True), "page": ArgTransform(default=2)}
server.add_tool(Tool.from_tool(plain, name="changed", transform_args=changes))
server.add_tool(Handmade(name="handmade", parameters={"type": "object", "title": "Kept"}))
Mixed().register_all(server, prefix="mixed")
server.tool(search, name="twice", description="First")
server.tool(search, name="twice", description="Second")
server.mount(make_child("a"), prefix="a")
server.mount(make_child("b"))
asyncio.run(server.import_server(make_child("c"), prefix="c"))
server.tool(search, name="trimmed", exclude_args=["token"])
server.tool(search, name="off", enabled=False)
server.tool(search, name="switched_off").disable()
server.tool(search, name="removed")
server.remove_tool("removed")
server.run()
