from typing import Any

from .._versions import V2, missing_name


class _ProtocolError(Exception):
    def __init__(self, *details: Any, **named: Any) -> None:
        super().__init__(*details)
        self.error = details[0] if details else None


if V2:
    MCPError = _ProtocolError
else:
    McpError = _ProtocolError


def __getattr__(name: str) -> Any:
    return missing_name(__name__, name, ("McpError", "MCPError"))
