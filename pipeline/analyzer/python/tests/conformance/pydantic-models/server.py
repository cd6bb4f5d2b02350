# /// script
# dependencies = ["mcp==1.30.0", "pydantic==2.14.4"]
# ///
"""Schemas of classes, in both of pydantic's modes."""

import asyncio
import dataclasses
import datetime
from enum import Enum
from typing import Annotated, Any, ClassVar, Generic, Literal, NamedTuple, Optional, TypeVar, Union

import pydantic
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.types import Tool
from pydantic import (
    AliasChoices, BaseModel, ConfigDict, Field, PlainSerializer, PrivateAttr, RootModel, TypeAdapter,
    computed_field, create_model, field_serializer, field_validator, model_validator,
)
from pydantic.alias_generators import to_camel, to_pascal, to_snake
from typing_extensions import NotRequired, Required, TypedDict

T = TypeVar("T")


class Size(Enum):
    """How big."""

    SMALL = "s"
    LARGE = "l"


class Point(BaseModel):
    """A place.

    Indented, to be cleaned.
    """

    x: float
    y: float = 0
    label: Optional[str] = Field(None, alias="name")


class Stamped:
    stamp: int = 7


class Parent(BaseModel):
    """Not inherited."""

    model_config = ConfigDict(extra="forbid", str_max_length=50)
    kept: str = "k"
    changed: int = Field(1, description="Dropped by the child")
    registry: ClassVar[dict] = {}
    _hidden: int = PrivateAttr(3)


class Child(Stamped, Parent):
    changed: float
    origin: Point = Point(x=1, name="home")
    corners: list[Point] = Field(default_factory=list)
    size: Size = Field(Size.SMALL, description="How big.")
    by_name: dict[str, Point] | None = None


class Camel(BaseModel, extra="allow"):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, title="A title of its own")
    first_name: str
    line_2_text: str = ""
    given: str = Field("", alias="given_alias")
    either: str = Field("", validation_alias=AliasChoices("one", "other"), serialization_alias="out")


class CamelChild(Camel):
    model_config = ConfigDict(alias_generator=to_pascal)
    added_later: int = 0


class OldStyle(BaseModel):
    snakeHTTPCase2: int

    class Config:
        alias_generator = to_snake
        json_schema_extra = {"examples": [{"a": 1}]}


def drop_titles(schema: dict[str, Any], model: type) -> None:
    schema["x-class"] = model.__name__
    for field in schema["properties"].values():
        del field["title"]


class Edited(BaseModel):
    model_config = ConfigDict(json_schema_extra=drop_titles, use_attribute_docstrings=True)
    first: int
    """Described below the field."""
    second: int = Field(0, description="Field wins")
    """Not this."""


class Hooked(BaseModel):
    value: int

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema, handler):
        schema = handler.resolve_ref_schema(handler(core_schema))
        schema["x-hooked"] = True
        return schema


class Node(BaseModel):
    children: list["Node"] = []
    later: Optional["Later"] = None


class Later(BaseModel):
    back: Node | None = None


class Cat(BaseModel):
    kind: Literal["cat", "kitten"]


class Dog(BaseModel):
    kind: Literal["dog"] = "dog"


class Home(BaseModel):
    pet: Cat | Dog = Field(discriminator="kind")
    guests: list[Annotated[Union[Cat, Dog], Field(discriminator="kind")]]
    spare: Cat | Dog | None = Field(None, discriminator="kind")


class Page(BaseModel, Generic[T]):
    """Some of a list."""

    items: list[T]
    first: T | None = None


class Envelope(BaseModel, Generic[T]):
    page: Page[T]


class PointPage(Page[Point]):
    total: int


class Pages(BaseModel):
    numbers: Page[int]
    nested: Envelope[list[str]]
    unbound: Page
    points: PointPage


class Tags(RootModel[list[str]]):
    """Labels."""


class Filter(TypedDict, total=False):
    """What to keep."""

    field: Required[str]
    limit: Annotated[int, Field(ge=1, description="At most")]


class SortedFilter(Filter):
    order: Literal["up", "down"]
    note: NotRequired[str]


@dataclasses.dataclass
class Plain:
    name: str
    tags: list[str] = dataclasses.field(default_factory=list)
    count: int = dataclasses.field(default=1, metadata={"description": "From metadata"})


@dataclasses.dataclass
class Documented(Plain):
    """Said in a docstring."""

    size: Size = Size.LARGE


@pydantic.dataclasses.dataclass(config=ConfigDict(extra="forbid"))
class Checked:
    """Validated."""

    name: str = Field(min_length=1)
    count: int = Field(2, le=5)


class Span(NamedTuple):
    start: int
    end: int = 0


class Others(BaseModel):
    model_config = ConfigDict(extra="forbid")
    tags: Tags
    kept: SortedFilter
    plain: Plain = Plain("p")
    documented: Documented
    checked: Checked
    span: Span


class Outgoing(BaseModel):
    secret: str = Field("", exclude=True)
    when: datetime.datetime
    level: Annotated[int, PlainSerializer(str, return_type=str)]
    count: int = Field(1, ge=0)

    @field_validator("count", mode="before")
    @classmethod
    def parse(cls, value):
        return value

    @model_validator(mode="after")
    def check(self):
        return self

    @field_serializer("when")
    def as_number(self, value) -> float:
        return value.timestamp()

    @computed_field
    @property
    def doubled(self) -> int:
        """Twice the count."""
        return self.count * 2


class First:
    class Item(BaseModel):
        a: int


class Second:
    class Item(BaseModel):
        b: int


class Clash(BaseModel):
    first: First.Item
    second: Second.Item


Made = create_model("Made", __base__=Point, __doc__="Built at run time.", z=(int, ...), w=(str, Field("w", max_length=1)))
Borrowed = create_model("Borrowed", **{name: (field.annotation, field) for name, field in Point.model_fields.items()})
MODELS = [Point, Child, Camel, CamelChild, OldStyle, Edited, Hooked, Node, Home, Pages, Others, Outgoing, Clash, Made, Borrowed]
server = Server("pydantic models", version="1.0")


def wrapped(schema):
    return {"type": "object", "properties": {"value": schema}}


@server.list_tools()
async def list_tools():
    tools = [
        Tool(name=model.__name__, inputSchema=model.model_json_schema(), outputSchema=model.model_json_schema(mode="serialization"))
        for model in MODELS
    ]
    tools.append(Tool(name="by_name", inputSchema=Camel.model_json_schema(by_alias=False, ref_template="#/x/{model}")))
    tools.append(Tool(name="adapter", inputSchema=wrapped(TypeAdapter(dict[str, Size | int]).json_schema())))
    child = Child(changed="2", corners=[{"x": 3}], size="l")
    facts = [child.model_dump(mode="json", exclude={"kept"}), child.model_dump(mode="json", by_alias=True, exclude_none=True), child._hidden]
    facts.append([(name, field.is_required(), field.description) for name, field in Child.model_fields.items()])
    facts.append(Camel(firstName="a", other="b", more=1).model_dump(by_alias=True, exclude_unset=True))
    tools.append(Tool(name="instances", description=str(facts), inputSchema={"type": "object"}))
    return tools


async def main():
    async with stdio_server() as (read, write):
        await server.run(read, write, server.create_initialization_options())


asyncio.run(main())
