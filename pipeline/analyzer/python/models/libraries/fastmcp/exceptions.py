class FastMCPError(Exception):
    pass


class ValidationError(FastMCPError):
    pass


class ResourceError(FastMCPError):
    pass


class ToolError(FastMCPError):
    pass


class PromptError(FastMCPError):
    pass


class AuthorizationError(FastMCPError):
    pass


class NotFoundError(Exception):
    pass


class DisabledError(Exception):
    pass
