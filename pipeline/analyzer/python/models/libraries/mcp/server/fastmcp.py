from .._versions import V2, require

require(not V2, __name__)

from ..types import Icon  # noqa: E402
from ._highlevel import expose_as  # noqa: E402
from ._highlevel.server import FastMCP  # noqa: E402
from ._highlevel.utilities import Audio, Context, Image  # noqa: E402

__all__ = ["Audio", "Context", "FastMCP", "Icon", "Image"]

expose_as(__name__)
