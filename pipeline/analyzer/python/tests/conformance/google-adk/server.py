# /// script
# dependencies = ["google-adk==2.17.1", "mcp==1.30.0", "pydantic==2.14.4"]
# ///
"""Functions that the ADK turns into tools."""

import asyncio
from typing import Any

from google.adk.tools.function_tool import FunctionTool
from google.adk.tools.mcp_tool.conversion_utils import adk_to_mcp_tool_type
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server


async def boil(litres: int | str, cups: list[dict[str, Any]], note: str = None, tool_context=None):
    """Boil water.

    Args:
        litres: How much.
    """


def pour():
    pass


server = Server("kettle")


@server.list_tools()
async def tools():
    return [adk_to_mcp_tool_type(FunctionTool(function)) for function in (boil, pour)]


async def main():
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


if __name__ == "__main__":
    asyncio.run(main())
