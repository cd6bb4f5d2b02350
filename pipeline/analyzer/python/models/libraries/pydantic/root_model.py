from .main import RootModel

__all__ = ["RootModel"]
