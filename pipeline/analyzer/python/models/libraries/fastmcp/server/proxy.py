from .._versions import refuse_removed_module
from ._proxy import FastMCPProxy, ProxyClient, StatefulProxyClient

__all__ = ["FastMCPProxy", "ProxyClient", "StatefulProxyClient"]

refuse_removed_module(__name__, (4,))
