from .server import NotificationOptions, Server
