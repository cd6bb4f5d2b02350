from .._versions import V2, require

require(V2, __name__)

from ..types import Icon  # noqa: E402
from ._highlevel import expose_as  # noqa: E402
from ._highlevel.prompts import AssistantMessage, Message, UserMessage  # noqa: E402
from ._highlevel.server import MCPServer  # noqa: E402
from ._highlevel.utilities import Audio, Context, Image, Resolve  # noqa: E402
from .extension import Extension, ResourceBinding, ToolBinding  # noqa: E402

__all__ = [
    "AssistantMessage",
    "Audio",
    "Context",
    "Extension",
    "Icon",
    "Image",
    "MCPServer",
    "Message",
    "Resolve",
    "ResourceBinding",
    "ToolBinding",
    "UserMessage",
]

expose_as(__name__)
