# /// script
# dependencies = ["mcp==2.4.1", "pydantic==2.14.4", "typer==0.29.5"]
# ///
"""A server behind a subcommand, with its options shown in a tool's description."""

from enum import Enum
from pathlib import Path
from typing import Annotated, Optional

import typer
from mcp.server import MCPServer

app = typer.Typer(no_args_is_help=True)


class Transport(str, Enum):
    stdio = "stdio"
    http = "streamable-http"


def show_version(wanted: bool):
    if wanted:
        raise typer.Exit()


@app.callback()
def before(ctx: typer.Context, version: Annotated[Optional[bool], typer.Option("--version", callback=show_version)] = None):
    ctx.obj = {"command": ctx.invoked_subcommand, "version": version}


@app.command()
def check_setup():
    raise typer.Exit(1)


@app.command("serve")
def start(
    ctx: typer.Context,
    folder: Annotated[Path, typer.Argument()] = Path("data"),
    transport: Transport = typer.Option("stdio", "--transport", "-t"),
    write: Annotated[bool, typer.Option(envvar="SAMPLE_WRITE")] = False,
    tags: Optional[list[str]] = None,
    port: int = 8000,
):
    server = MCPServer("typer")
    server.add_tool(lambda: None, name="report", description=str([ctx.obj, folder.name, transport.name, write, tags, port]))
    server.run(transport.value)


app()
