"""Only the ADK has a model. Every other module of this namespace is unknown."""
