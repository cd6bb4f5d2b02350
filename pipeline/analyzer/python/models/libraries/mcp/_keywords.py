"""The keywords that the SDK's functions take, beside those that their models name."""

from typing import Any

import _host

from ._serving import refuse_others
from ._versions import V2, VERSION

TOOL = (
    "name",
    "title",
    "description",
    "annotations",
    "icons",
    "meta",
    "structured_output",
)
PROMPT = ("name", "title", "description", "icons", *(["meta"] if V2 else []))
RESOURCE = (
    "name",
    "title",
    "description",
    "mime_type",
    "icons",
    "annotations",
    "meta",
)
_SETTINGS = (
    "website_url",
    "icons",
    "auth_server_provider",
    "token_verifier",
    "tools",
    "debug",
    "log_level",
    "warn_on_duplicate_resources",
    "warn_on_duplicate_tools",
    "warn_on_duplicate_prompts",
    "dependencies",
    "lifespan",
    "auth",
)
FAST_MCP = (
    *_SETTINGS,
    "event_store",
    "retry_interval",
    "host",
    "port",
    "mount_path",
    "sse_path",
    "message_path",
    "streamable_http_path",
    "json_response",
    "stateless_http",
    "max_request_body_size",
    "session_idle_timeout",
    "max_sessions",
    "transport_security",
)
MCP_SERVER = (
    *_SETTINGS,
    "title",
    "description",
    "instructions",
    "version",
    "resources",
    "extensions",
    "resource_security",
    "request_state_security",
    "cache_hints",
    "subscriptions",
    "middleware",
)
LOW_LEVEL = (
    "website_url",
    "icons",
    "lifespan",
)
# With the release that brought each.
_SINCE = {"title": (1, 10), "structured_output": (1, 10), "icons": (1, 15), "website_url": (1, 15)}


def check(options: dict[str, Any], accepted: tuple[str, ...]) -> None:
    refuse_others(options, accepted)
    for name in () if V2 else _SINCE:
        if VERSION < _SINCE[name] and name in options:
            release = ".".join([str(part) for part in _SINCE[name]])
            _host.note_absent("mcp", name, ">=" + release)
            raise TypeError(f"got an unexpected keyword argument '{name}'")
