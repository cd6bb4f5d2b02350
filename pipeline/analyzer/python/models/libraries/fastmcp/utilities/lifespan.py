from ..server.lifespan import ContextManagerLifespan

combine_lifespans = ContextManagerLifespan
