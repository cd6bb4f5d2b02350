import sys
from typing import Any

from mcp._versions import alias_modules

from .._functions import ParsedFunction, ToolResult
from .._versions import V3, V4
from . import base
from .base import FunctionTool, Tool

alias_modules(
    __name__, {path: base for path in ("function_tool", "function_parsing", "tool_manager")}
)
if not V4:
    sys.modules[f"{__name__}.tool"] = base
# The decorator hides the module of the same name.
tool: Any = base.tool if V3 else base
