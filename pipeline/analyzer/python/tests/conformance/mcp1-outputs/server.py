# /// script
# dependencies = ["mcp==1.30.0", "pydantic==2.14.4"]
# ///
"""Output schemas for each kind of return type."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Dict, List, Literal, Optional

from pydantic import BaseModel, Field
from typing_extensions import NotRequired, TypedDict
from mcp.server.fastmcp import FastMCP, Image

server = FastMCP("outputs")


class Reading(BaseModel):
    """One measurement."""

    value: float = Field(serialization_alias="v")
    unit: str = "C"


class Tree(BaseModel):
    branches: list["Tree"]


class Summary(TypedDict):
    """Totals."""

    count: Annotated[int, Field(description="How many")]
    note: NotRequired[str]


@dataclass
class Row:
    """A line of a table."""

    cells: list[str]
    width: int = 80


class Plain:
    name: str
    size: int = 1


class Opaque:
    pass


def returning(name, annotation):
    def tool():
        pass

    tool.__annotations__ = {"return": annotation}
    server.tool(name=name)(tool)


RETURNS = {
    "text": str, "number": float, "none": None, "any": Any, "bytes": bytes, "bare_dict": dict, "bare_list": list,
    "open_dict": dict[str, Any], "typing_dict": Dict[str, Any], "typing_bare_dict": Dict, "numbers_by_name": dict[str, int],
    "by_number": dict[int, str], "texts": list[str], "any_list": list[Any], "dicts": List[Dict[str, Any]], "optional": Optional[int],
    "union": str | dict, "pair": tuple[int, str], "literal": Literal["ok"], "model": Reading, "models": list[Reading],
    "optional_model": Reading | None, "models_by_name": dict[str, Reading], "tree": Tree, "typed_dict": Summary, "dataclass": Row,
    "rows": list[Row], "plain_class": Plain, "opaque": Opaque, "image": Image, "moment": datetime,
    "annotated": Annotated[int, Field(description="A count")],
}
for name, annotation in RETURNS.items():
    returning(name, annotation)

server.run()
