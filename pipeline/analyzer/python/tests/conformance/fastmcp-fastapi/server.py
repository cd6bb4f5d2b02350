# /// script
# dependencies = ["fastapi==0.168.4", "fastmcp==4.2.10", "pydantic==2.14.4"]
# ///
from enum import Enum
from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI, Path, Query, Request
from fastmcp import FastMCP
from pydantic import BaseModel, Field

app = FastAPI(title="Kettle")
cups = APIRouter(prefix="/cups", tags=["cups"])


class Leaf(str, Enum):
    green = "green"
    black = "black"


class Cup(BaseModel):
    """Something to drink from."""

    size: int = Field(description="In millilitres", gt=0)
    leaf: Leaf = Leaf.green
    note: str | None = None


def paging(first_row: int = 0):
    return first_row


@app.get("/boil/{litres}")
def boil_water(request: Request, kind: str = "tap", litres: float = Path(description="How much")):
    """Boil water.

    It takes a while.
    """


@cups.get("/", operation_id="list_cups")
async def cups_in_stock(
    word: Annotated[str | None, Query(description="To look for", max_length=9)] = None,
    leaf: Leaf = Query(...),
    page: int = Depends(paging),
) -> list[Cup]:
    return []


@cups.post("/{shelf}", response_model=Cup, status_code=201, summary="Add a cup")
def add(shelf: int, cup: Cup):
    return cup


@cups.delete("/{shelf}", description="Clear a shelf.")
def clear(shelf: int) -> dict:
    return {}


@app.get("/health", include_in_schema=False)
def health():
    return "ok"


app.include_router(cups, prefix="/v1")
server = FastMCP.from_fastapi(app)

if __name__ == "__main__":
    server.run()
