from typing import Any

from mcp.types import Tool


def adk_to_mcp_tool_type(tool: Any) -> Any:
    return Tool(name=tool.name, description=tool.description, inputSchema=tool._input_schema())
