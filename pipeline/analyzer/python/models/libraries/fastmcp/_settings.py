from typing import Any

from pydantic._unknowns import unmodelled

DEFAULTS = {
    "host": "127.0.0.1",
    "port": 8000,
    "log_level": "INFO",
    "debug": False,
    "sse_path": "/sse",
    "message_path": "/messages/",
    "streamable_http_path": "/mcp",
    "json_response": False,
    "stateless_http": False,
    "include_fastmcp_meta": True,
    "transport": "stdio",
    "decorator_mode": "function",
}


class Settings:
    def __getattr__(self, name: str) -> Any:
        return DEFAULTS[name] if name in DEFAULTS else unmodelled(f"the setting `{name}`")


settings: Any = Settings()
