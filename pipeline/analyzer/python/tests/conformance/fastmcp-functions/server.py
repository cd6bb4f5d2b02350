# /// script
# dependencies = ["fastmcp==4.2.10", "pydantic==2.14.4"]
# ///
"""Parameters and docstrings."""

from typing import Annotated, Any, Literal, Optional

from fastmcp import Context, FastMCP
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema

server = FastMCP("functions", version="1.2")


class Circle(BaseModel):
    model_config = ConfigDict(extra="forbid")
    shape: Literal["circle"] = "circle"
    title: str = Field("", title="Caption")


class Square(BaseModel):
    shape: Literal["square"]
    anything: Any = None


@server.tool
def google(path: str, depth: int = 1, kept: Annotated[str, "Text as a description"] = "", ctx: Context | None = None):
    """Walk a folder.

    Tips:
        A heading that griffe does not know.

    More text.

    Args:
        path (str): Where to start,
            on two lines.
        depth: How deep: a number.
          Oddly indented.

        kept: Not used.
        no colon here

    Keyword Args:
        extra: Unused.

    Returns:
        The files.

    Trailing text.
    """


@server.tool
def no_blank_line(a: int):
    """Summary.
    Args:
        a: Not read, for want of a blank line.
    """


@server.tool
def only_returns():
    """
    Summary.

    ```
    Args:
        a: In a code block.
    ```

    Returns:
        Something.
    """


@server.tool
def starts_with_args(a: int):
    """Args:
    a: Flush with the heading.
    """


@server.tool
def with_example(a: int):
    """Summary.

    Example:
        with_example(1)

    Args:
        a: A number.
    """


@server.tool
def numpy(a: int, b: int, c: int):
    """Add numbers.

    Parameters
    ----------
    a, b : int
        The first two.

        With a second paragraph.
    c
        The third.

    Notes
    -----
    None.
    """


@server.tool
def sphinx(a: int, b: int):
    """Multiply numbers.

    :param a: The first,
        continued.
    :type a: int
    :param int b: The second.
    :returns: The product.
    """


@server.tool(title="Shapes", tags={"b", "a"}, annotations={"readOnlyHint": True})
def shapes(
    shape: Annotated[Circle | Square, Field(discriminator="shape", description="Which")],
    circle: Circle = Field(description="Beside a reference"),
    maybe: Optional[Square] = None,
    anything: Any = Field(None, title="Custom"),
    type: Annotated[int, BeforeValidator(int)] = None,
    replaced: Annotated[str, Field(description="Lost"), WithJsonSchema({"type": "integer"})] = "1",
    renamed: Annotated[Optional[int], Field(alias="from", ge=0, default=None)] = None,
    table: dict = {"title": "data", "type": "data"},
    bare=1,
): ...


@server.tool("named", annotations={"title": "From the hints"})
async def titled(title: str, type: str): ...


@server.prompt(tags={"t"})
def explain(topic: str, levels: list[int], tone: Annotated[str, Field(description="How", title="Tone")] = "", ctx: Context = None):
    """Explain a topic.

    Args:
        topic: What about.
        levels: Which levels.
    """


server.run()
