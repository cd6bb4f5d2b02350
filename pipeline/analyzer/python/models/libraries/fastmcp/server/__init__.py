from .context import Context
from .server import FastMCP, create_proxy
