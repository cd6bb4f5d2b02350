# /// script
# dependencies = ["mcp==1.30.0", "pydantic==2.14.4", "email-validator==2.4.0"]
# ///
"""Annotations and Field options, as tool parameters."""

import datetime
import re
from collections import OrderedDict, deque
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from enum import Enum, IntEnum, StrEnum, auto
from ipaddress import IPv4Address
from pathlib import Path
from typing import Annotated, Any, Dict, List, Literal, NewType, Optional, Tuple, Union
from uuid import UUID

from annotated_types import Ge, Interval, Len, MaxLen, MultipleOf
from mcp.server.fastmcp import FastMCP
from pydantic import (
    UUID4, AfterValidator, AnyHttpUrl, AwareDatetime, BeforeValidator, EmailStr, Field, FilePath, HttpUrl,
    JsonValue, NonNegativeInt, PlainValidator, PositiveFloat, SecretStr, StrictBool, StringConstraints,
    WithJsonSchema, confloat, conint, conlist, constr,
)
from pydantic.json_schema import SkipJsonSchema

server = FastMCP("pydantic types")
ShelfId = NewType("ShelfId", int)
Slug = Annotated[str, Field(pattern=r"^[a-z-]+$", description="Lower case, with dashes")]


class Colour(str, Enum):
    """A paint.

    Only two are in stock.
    """

    RED = "red"
    BLUE = "blue"
    AZURE = "blue"


class Rank(IntEnum):
    LOW = 1
    HIGH = 2


class Season(StrEnum):
    SPRING = auto()


class Mixed(Enum):
    WORD = "w"
    NUMBER = 1


class Opaque:
    pass


@server.tool()
def scalars(text: str, count: int, ratio: float, flag: bool, blob: bytes, anything: Any, thing: object, bare, nothing: None = None): ...


@server.tool()
def defaults(
    text: str = "é\n☃ 🦀", count: int = -3, ratio: float = 2.0, flag: bool = False, items: list[str] = ["a"],
    pair: tuple[int, int] = (1, 2), table: dict[str, int] = {"k": 1}, bare=5, not_optional: str = None,
    colour: Colour = Colour.RED, folder: Path = Path("a/b"), price: Decimal = Decimal("1.50"),
    day: datetime.date = datetime.date(2020, 2, 3), wait: datetime.timedelta = datetime.timedelta(minutes=90),
    marker: Any = Opaque(), blob: bytes = b"xy", single: set[int] = {4},
): ...


@server.tool()
def unions(
    a: Optional[str], b: int | None, c: Union[int, str], d: int | str | None = None,
    e: list[int] | list[str] = [], f: Optional[Any] = None, g: str | Opaque = "", h: Literal["x"] | Literal["y"] | int = 0,
    i: Colour | None = None, j: Colour | Rank = Rank.LOW, k: float | int | bool = 0, m: str | SkipJsonSchema[None] = None,
): ...


@server.tool()
def containers(
    a: list, b: List[str], c: list[list[int]], d: dict, e: Dict[str, Any], f: dict[str, list[float]], g: set[str],
    h: frozenset[int], i: tuple[int, ...], j: Tuple[str, int], k: tuple, m: Sequence[str], n: Mapping[str, int],
    o: dict[Colour, int], p: dict[Slug, int], q: dict[int, str], r: deque[int], s: OrderedDict[str, int],
    t: Iterable[int], u: List, v: Dict, w: dict[Literal["a", "b"], int], x: list[Optional[Slug]], y: dict[str, Any | None],
): ...


@server.tool()
def choices(a: Literal["x"], b: Literal["x", "y"], c: Literal[1, 2], d: Literal[1, "x", None], e: Literal[True],
            f: Season, g: Mixed, h: list[Rank], i: Literal[Colour.RED], j: Optional[Literal["p", "q"]] = "p"): ...


@server.tool()
def library_types(
    a: datetime.datetime, b: datetime.time, c: UUID, d: Decimal, e: re.Pattern, f: IPv4Address, g: ShelfId,
    h: HttpUrl, i: AnyHttpUrl, j: EmailStr, k: SecretStr, m: UUID4, n: FilePath, o: AwareDatetime, p: StrictBool,
    q: Optional[Path] = None, r: dict[str, JsonValue] = {}, s: JsonValue | None = None,
): ...


@server.tool()
def constraints(
    a: int = Field(1, ge=0, le=9), b: float = Field(gt=0, lt=1.5, multiple_of=0.5), c: str = Field(..., min_length=1, max_length=4),
    d: list[int] = Field(default_factory=list, min_length=1), e: dict[str, int] = Field(default={}, max_length=3),
    f: int | None = Field(None, ge=1), g: int | float = Field(0, ge=0), h: str | list[str] = Field("", max_length=5),
    i: Annotated[int, Ge(1), MultipleOf(2)] = 2, j: Annotated[list[str], Len(1, 3)] = ["a"], k: Annotated[float, Interval(gt=0, le=1)] = 1,
    m: conint(ge=1, lt=5) = 1, n: constr(pattern="^a", strip_whitespace=True) = "a", o: conlist(int, max_length=2) = [],
    p: confloat(le=float("inf")) = 0, q: PositiveFloat = 1, r: Optional[NonNegativeInt] = None,
    s: Annotated[str, StringConstraints(min_length=2, to_lower=True)] = "ab", t: Annotated[set[int], MaxLen(2)] | None = None,
    u: Decimal = Field(1, ge=0), v: Optional[list[str]] = Field(None, min_items=1), w: Annotated[int, Field(ge=5)] = Field(7, ge=1, le=8),
    x: datetime.date = Field(None, gt=datetime.date(2000, 1, 1)), y: Sequence[int] = Field((), min_length=1),
): ...


@server.tool()
def described(
    a: Annotated[str, Field(description="From the annotation")], b: Annotated[str, "Plain text is ignored"],
    c: Slug = Field("a", description="The later description wins"), d: Optional[Slug] = None,
    e: int = Field(1, title="A title", examples=[1, 2], deprecated=True), f: str = Field("", alias="from"),
    g: str = Field("", json_schema_extra={"enum": ["", "a"], "x-order": 1}), h: str = Field("", example="old style", enum=["a"]),
    i: Colour = Field(Colour.BLUE, description="Beside a reference"), j: Annotated[int, Field(default=4)] = 5,
    k: list[Annotated[int, Field(description="An item", ge=0)]] = [], m: Annotated[int, Field(default=3)] | None = None,
    n: int = Field(2, json_schema_extra=lambda schema: schema.pop("default")), schema: str = "", json: bool = False,
    camelCase_name2x: int = 0, trailing_: int = 0,
): ...


@server.tool()
def validated(
    a: Annotated[int, AfterValidator(abs), Field(ge=1)], b: Annotated[int, Field(ge=1), BeforeValidator(int)],
    c: Annotated[list[str], BeforeValidator(list)] = Field([], max_length=3), d: Annotated[str | None, BeforeValidator(str)] = Field(None, min_length=1),
    e: Annotated[int, PlainValidator(lambda value: value)] = 0, f: Annotated[str, AfterValidator(str.strip), Field(pattern="^x")] = "x",
    g: Annotated[Opaque, WithJsonSchema({"type": "string", "format": "opaque"})] = Field(None, description="Replaced"),
    h: SkipJsonSchema[int] = 0, i: Annotated[Colour, BeforeValidator(str.lower)] = Colour.RED,
): ...


server.run()
