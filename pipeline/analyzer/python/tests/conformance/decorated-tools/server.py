# /// script
# dependencies = ["fastmcp==4.2.10", "pydantic==2.14.4", "tenacity==9.2.1", "backoff==2.2.1"]
# ///
"""Tools behind the decorators of other libraries, partial functions, callable objects and apps."""

import functools

import backoff
from fastmcp import FastMCP
from fastmcp.apps import AppConfig, ResourceCSP
from fastmcp.tools import Tool
from pydantic import validate_call
from tenacity import retry, stop_after_attempt

server = FastMCP("decorated")


@server.tool
@retry(stop=stop_after_attempt(3), reraise=True)
async def retried(url: str, seconds: float = 1.5) -> str:
    """Tries again."""


@server.tool
@retry
@validate_call
def retried_for_ever(url: str): ...


@server.tool
@backoff.on_exception(backoff.expo, OSError, max_tries=2)
def backed_off(url: str):
    """Waits longer each time."""


def fetch(client: object, path: str, page: int = 1):
    """Fetch a page.

    Args:
        path: What to fetch.
    """


class Counter:
    """Counts words."""

    def __call__(self, text: str) -> int:
        """Unused.

        Args:
            text: What to count in.
        """


server.add_tool(Tool.from_function(functools.partial(fetch, None, page=2)))
server.add_tool(Tool.from_function(Counter()))


@server.tool(app=AppConfig(resource_uri="ui://chart", visibility=["model", "app"]))
def chart(): ...


@server.resource("ui://chart", app=AppConfig(csp=ResourceCSP(connect_domains=["https://example.com"]), prefers_border=True))
def page(): ...


server.run()
