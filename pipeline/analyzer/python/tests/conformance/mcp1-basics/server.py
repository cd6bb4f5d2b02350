# /// script
# dependencies = ["mcp==1.30.0", "pydantic==2.14.4"]
# ///
"""What every 1.x release of the decorator API can do."""

from mcp.server.fastmcp import Context, FastMCP

server = FastMCP("basics", instructions="Ask about the weather.")

from enum import Enum
from typing import Annotated, Any, Literal, Optional

from pydantic import BaseModel, Field


class Unit(str, Enum):
    METRIC = "metric"
    IMPERIAL = "imperial"


class Place(BaseModel):
    """Somewhere on the map."""

    title: str
    type: Literal["city", "town"] = "city"
    unit: Unit = Field(Unit.METRIC, description="For distances")


class Area(BaseModel):
    name: str
    parts: list["Area"] = []


@server.tool()
def forecast(city: str, days: Annotated[int, Field(ge=1, description="How far ahead")] = 3, note: Optional[str] = None) -> str:
    """Tell the weather.

    The second paragraph is indented.
    """


@server.tool(name="find-place", description="Given, not the docstring")
async def find(place: Place, ctx: Context, others: list[Place] = [], unit: Unit = Unit.METRIC, hint=None) -> Place:
    """Unused."""


@server.tool()
def undocumented(area: Area, extra: dict[str, Any], title: str = Field("", title="Heading"), limit: int = None) -> list[Place]:
    pass


@server.tool()
def nothing() -> dict[str, Any]:
    """Takes no arguments."""


@server.prompt()
def review(code: str, style: str = Field("terse", description="The tone"), depth: int = 1) -> str:
    """Review some code.

    Carefully.
    """


@server.prompt(name="hello", description="A greeting")
def greet():
    pass


@server.resource("notes://index")
def index() -> str:
    """Every note."""


@server.resource("https://Example.com", name="Home", description="A page", mime_type="text/html")
def home():
    pass


@server.resource("notes://by-id/{id}", mime_type="application/json")
def note(id: str) -> str:
    """One note."""


server.run()
