import sys

from mcp._versions import alias_modules
from mcp.client import ClientSession


class Client(ClientSession):
    def __init__(self, transport: object = None, *args: object, **options: object) -> None:
        self.transport = transport


alias_modules(__name__, {"client": sys.modules[__name__]})
