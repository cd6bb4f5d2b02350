from typing import Any

from mcp.server._highlevel.utilities import Audio, Image

__all__ = ["Audio", "File", "Image", "NotSet"]

NotSet: Any = ...


class File:
    def __init__(self, *args: Any, **options: Any) -> None:
        pass
