from typing import Any

from pydantic._unknowns import without_none

from .._serving import on_wire
from .._versions import V2, VERSION


class InitializationOptions:
    def __init__(self, *, server_name: str, server_version: str, **options: Any) -> None:
        self.server_name = server_name
        self.server_version = server_version
        self.capabilities = options.get("capabilities")
        self.instructions = options.get("instructions") if VERSION >= (1, 3) else None
        self.title = options.get("title") if V2 else None
        self.description = options.get("description") if V2 else None
        self.website_url = options.get("website_url") if VERSION >= (1, 15) else None
        self.icons = options.get("icons") if VERSION >= (1, 15) else None

    def _greeting(self) -> dict[str, Any]:
        identity = {
            "name": self.server_name,
            "version": self.server_version,
            "title": self.title,
            "description": self.description,
            "websiteUrl": self.website_url,
            "icons": on_wire(self.icons),
        }
        return {"serverInfo": without_none(identity), "instructions": self.instructions}
