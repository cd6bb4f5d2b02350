"""The settings that tie a tool or resource to an app's page."""

import sys
from typing import Any

from mcp._versions import alias_modules
from pydantic import BaseModel
from pydantic.alias_generators import to_camel

UI_MIME_TYPE = "text/html;profile=mcp-app"


class _Settings(BaseModel):
    model_config = {"alias_generator": to_camel, "populate_by_name": True, "extra": "allow"}


class ResourceCSP(_Settings):
    connect_domains: Any = None
    resource_domains: Any = None
    frame_domains: Any = None
    base_uri_domains: Any = None


class ResourcePermissions(_Settings):
    clipboard_write: Any = None


class AppConfig(_Settings):
    resource_uri: str | None = None
    csp: ResourceCSP | None = None
    permissions: ResourcePermissions | None = None
    prefers_border: bool | None = None


alias_modules(__name__, {"config": sys.modules[__name__]})
