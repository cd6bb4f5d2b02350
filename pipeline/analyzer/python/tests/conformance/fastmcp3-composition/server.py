# /// script
# dependencies = ["fastmcp==3.4.16", "mcp==1.30.0", "pydantic==2.14.4"]
# ///
"""Providers, namespaces, visibility, versions, middleware and transformed tools."""

from contextlib import asynccontextmanager

from fastmcp import Context, FastMCP
from fastmcp.contrib.mcp_mixin import MCPMixin, mcp_tool
from fastmcp.server.dependencies import get_http_headers
from fastmcp.server.middleware import Middleware
from fastmcp.server.middleware.timing import TimingMiddleware
from fastmcp.tools import Tool
from fastmcp.tools.tool_transform import ArgTransform
from fastmcp.dependencies import CurrentContext, Depends
from fastmcp.server.providers import LocalProvider, Provider
from fastmcp.tools import tool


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


class Generated(Provider):
    async def _list_tools(self):
        return [Tool.from_function(search, name=f"generated_{number}") for number in (1, 2)]


class Methods:
    @tool(name="declared", tags={"x"})
    def method(self, a: int): ...


shared = LocalProvider()
shared.tool(search, name="shared")
server = FastMCP("composition", lifespan=lifespan, providers=[Generated()], list_page_size=5)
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
server.add_provider(shared, namespace="ns")
server.mount(make_child("a"), namespace="a", tool_names={"look": "see"})
server.mount(make_child("b"))
only_reading = make_child("c")
only_reading.enable(tags={"read"}, only=True)
server.mount(only_reading, "c")
server.disable(tags={"write"})
server.enable(names={"change"})
server.disable(keys={"tool:generated_2@"})
server.add_tool(Methods().method)
for version in ("1.9", "1.10", "1.2"):
    server.tool(search, name="versioned", version=version, description=f"Version {version}")
server.tool(search, name="removed")
server.local_provider.remove_tool("removed")


@server.tool(meta={"owner": "us"})
def injected(a: int, user: str = Depends(lambda: "u"), ctx: Context = CurrentContext()): ...


@server.resource("ui://page")
def page(ctx: Context): ...


server.run(show_banner=False)
