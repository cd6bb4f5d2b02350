"""The decorator API: `mcp.server.fastmcp` in 1.x, `mcp.server.mcpserver` in 2.x."""

from ..._versions import alias_modules
from . import func_metadata, prompts, resources, server, tools, utilities


def expose_as(package: str) -> None:
    paths = {
        server: ("server",),
        tools: ("tools", "tools.base", "tools.tool_manager"),
        prompts: ("prompts", "prompts.base", "prompts.manager"),
        resources: ("resources", "resources.base", "resources.types", "resources.templates"),
        utilities: (
            "context",
            "exceptions",
            "resolve",
            "utilities",
            "utilities.types",
            "utilities.logging",
        ),
        func_metadata: ("utilities.func_metadata",),
    }
    alias_modules(package, {path: module for module, names in paths.items() for path in names})
