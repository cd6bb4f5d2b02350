from ..apps import UI_MIME_TYPE, AppConfig, ResourceCSP, ResourcePermissions

__all__ = ["UI_MIME_TYPE", "AppConfig", "ResourceCSP", "ResourcePermissions"]
