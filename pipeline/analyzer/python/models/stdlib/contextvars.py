from typing import Any


class ContextVar:
    def __init__(self, name: str, **options: Any) -> None:
        self.name, self._default = name, tuple(options.values())
        self._value: tuple[Any, ...] = ()

    def get(self, *default: Any) -> Any:
        options = self._value + default + self._default
        if not options:
            raise LookupError(self.name)
        return options[0]

    def set(self, value: Any) -> Any:
        token, self._value = self._value, (value,)
        return token

    def reset(self, token: Any) -> None:
        self._value = token
