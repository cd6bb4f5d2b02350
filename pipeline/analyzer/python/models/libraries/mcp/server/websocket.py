from typing import Any

from .._serving import Scope, streams
from .._versions import V2, require

require(not V2, __name__)


def websocket_server(*connection: Any) -> Scope:
    return streams("websocket")
