"""Only FastMCP 4 gets here. Earlier releases answer to this path through `sys.modules`."""

from .._versions import refuse_removed_module

refuse_removed_module(__name__, (4,))
