# /// script
# dependencies = ["mcp==1.30.0", "pydantic==2.14.4"]
# ///
"""List handlers, pages and explicit initialization options."""

from contextlib import asynccontextmanager

import anyio
import mcp.server.stdio
from mcp import types
from mcp.server import NotificationOptions, Server
from mcp.server.models import InitializationOptions
from pydantic import AnyUrl

try:
    from mcp.shared.exceptions import MCPError as Error

    ERROR_NAME = "MCPError"
except ImportError:
    ERROR_NAME = "McpError"


@asynccontextmanager
async def lifespan(_):
    yield {"greeting": "From the lifespan"}


server = Server("not this name", instructions="Not sent", lifespan=lifespan)
SCHEMA = {"type": "object", "properties": {"a": {"type": ["string", "null"], "default": None, "enum": ("x", None)}}}


@server.list_tools()
async def list_tools(request: types.ListToolsRequest) -> types.ListToolsResult:
    if request.params and request.params.cursor:
        hints = types.ToolAnnotations(read_only_hint=True, destructiveHint=False)
        return types.ListToolsResult(tools=[types.Tool(name="second", inputSchema={"type": "object"}, annotations=hints, vendor=1)])
    description = server.request_context.lifespan_context["greeting"] + ", " + ERROR_NAME
    tool = types.Tool(name="first", description=description, inputSchema=SCHEMA, _meta={"m": None})
    return types.ListToolsResult(tools=[tool], nextCursor="2")


@server.call_tool()
async def call_tool(name: str, arguments: dict) -> list[types.TextContent]:
    return []


async def list_prompts(_):
    prompt = types.Prompt(name="p", arguments=[types.PromptArgument(name="a", required=True), {"name": "b"}])
    return types.ServerResult(types.ListPromptsResult(prompts=[prompt]))


server.request_handlers[types.ListPromptsRequest] = list_prompts


@server.list_resources()
async def list_resources():
    uris = ["file:///tmp/a b.txt", "HTTP://Example.COM:80?q=a b", "memo://Insights", "urn:isbn:1", "db://host:5/é#x"]
    return [types.Resource(uri=AnyUrl(uri), name=uri, size=3) for uri in uris]


@server.list_resource_templates()
async def list_templates():
    return [types.ResourceTemplate(uriTemplate="db://{table}", name="Table", mimeType="text/csv")]


async def main():
    capabilities = server.get_capabilities(NotificationOptions(), {})
    options = InitializationOptions(server_name="low level", server_version="0.3", capabilities=capabilities)
    async with mcp.server.stdio.stdio_server() as streams, anyio.create_task_group() as group:
        group.start_soon(server.run, streams[0], streams[1], options)


anyio.run(main)
