# /// script
# dependencies = ["mcp==2.4.1", "pydantic==2.14.4"]
# ///
"""Handlers given to the constructor or added later, pages and middleware."""

import asyncio
from contextlib import asynccontextmanager

import mcp_types
from mcp import stdio_server, types
from mcp.server import Server, ServerRequestContext


@asynccontextmanager
async def lifespan(_):
    yield "From the lifespan"


async def list_tools(ctx: ServerRequestContext, params: types.PaginatedRequestParams | None):
    if params and params.cursor:
        hints = types.ToolAnnotations(read_only_hint=True, destructiveHint=False, custom=1)
        return types.ListToolsResult(tools=[types.Tool(name="second", inputSchema={"type": "object"}, annotations=hints, vendor=1)])
    schema = {"type": "object", "description": None, "properties": {"a": {"default": None}}}
    tools = [mcp_types.Tool(name=name, description=ctx.lifespan_context, input_schema=schema) for name in ("first", "private")]
    return types.ListToolsResult(tools=tools, next_cursor="2")


async def list_resources(ctx, params):
    return types.ListResourcesResult(resources=[types.Resource(uri="HTTP://Example.COM", name="Kept as written", mime_type="a/b")])


async def list_prompts(ctx, params):
    return {"prompts": [{"name": "plain", "arguments": [{"name": "a"}], "unknown": 1}]}


async def hide_private(ctx, call_next):
    result = await call_next(ctx)
    if ctx.method == "tools/list":
        result["tools"] = [tool for tool in result["tools"] if tool["name"] != "private"]
    return result


server = Server("low level", title="Low", instructions="Sent", lifespan=lifespan, on_list_tools=list_tools, on_list_resources=list_resources)
server.add_request_handler("prompts/list", types.PaginatedRequestParams, list_prompts)
server.middleware.append(hide_private)
assert not hasattr(server, "list_tools")


async def main():
    async with stdio_server() as (read, write):
        await server.run(read, write, server.create_initialization_options())


asyncio.run(main())
