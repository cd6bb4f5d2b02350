from typing import Any


class ClickException(Exception):
    exit_code = 1

    def __init__(self, message: Any = "", *args: Any, **details: Any) -> None:
        super().__init__(message)
        self.message = message


class UsageError(ClickException):
    exit_code = 2


class BadParameter(UsageError):
    pass


class MissingParameter(BadParameter):
    pass


class BadOptionUsage(UsageError):
    pass


class Abort(RuntimeError):
    pass


class Exit(RuntimeError):
    def __init__(self, code: int = 0) -> None:
        self.exit_code = code
