# /// script
# dependencies = ["mcp==1.30.0", "pydantic==2.14.4", "pydantic-settings==2.16.4", "click==8.5.1", "python-dotenv==1.2.4"]
# ///
"""Option defaults and settings, shown in a tool's description."""

from enum import Enum
from pathlib import Path

import click
from click.core import ParameterSource
from dotenv import load_dotenv
from mcp.server.fastmcp import FastMCP
from pydantic import BaseModel, Field, HttpUrl, SecretStr, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

load_dotenv()


class Mode(Enum):
    FAST = "fast"


class Limits(BaseModel):
    rows: int = 10


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SAMPLE_", env_nested_delimiter="__", env_file=".env")
    token: SecretStr = Field("none", validation_alias="SAMPLE_SECRET")
    address: HttpUrl = "http://LOCALHOST:80"
    mode: Mode = "fast"
    groups: list[str] = "a, b"
    verbose: bool = "yes"
    limits: Limits = Limits()
    label: str | None = None

    @field_validator("groups", mode="before")
    @classmethod
    def split(cls, value, info):
        return [f"{info.field_name}:{part.strip()}" for part in value.split(",")]

    @model_validator(mode="after")
    def fill_label(self):
        self.label = self.label or self.mode.name
        return self


@click.group(invoke_without_command=True)
@click.version_option("1.0")
@click.option("-v", "--verbose", count=True)
@click.option("--colour/--no-colour", default=True)
@click.option("--read-only", "safe", is_flag=True, envvar="SAMPLE_READ_ONLY")
@click.option("--upper", "case", flag_value="upper")
@click.option("--lower", "case", flag_value="lower", default=True)
@click.pass_context
def cli(ctx, **options):
    ctx.ensure_object(dict).update(options, source=ctx.get_parameter_source("safe") is ParameterSource.DEFAULT)
    if ctx.invoked_subcommand is None:
        ctx.invoke(serve_command, port=1)


@cli.command()
@click.argument("root", required=False, type=click.Path(path_type=Path))
@click.option("--transport", type=click.Choice(["STDIO", "sse"], case_sensitive=False), default="stdio")
@click.option("--port", default=8000)
@click.option("--ratio", type=float, default=lambda: 2)
@click.option("--tag", "-t", multiple=True)
@click.option("--name")
@click.pass_obj
def serve_command(shared, transport, **options):
    settings = Settings(limits={"rows": "3"})
    shown = [sorted(shared.items()), sorted(options.items()), serve_command.name, settings.model_dump(mode="json")]
    server = FastMCP("click and settings")
    server.add_tool(lambda: None, name="report", description=str(shown))
    server.run(transport.lower())


cli()
