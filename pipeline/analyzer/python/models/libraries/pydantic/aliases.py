from typing import Any

from _host import is_unknown


class AliasPath:
    def __init__(self, *path: str | int) -> None:
        self.path = list(path)


class AliasChoices:
    def __init__(self, *choices: Any) -> None:
        self.choices = list(choices)


class AliasGenerator:
    def __init__(
        self, alias: Any = None, validation_alias: Any = None, serialization_alias: Any = None
    ) -> None:
        self.alias = alias
        self.validation_alias = validation_alias
        self.serialization_alias = serialization_alias


def alias_paths(alias: Any) -> list[list[Any]]:
    """Each place in the input where a validation alias looks."""
    if is_unknown(alias) or isinstance(alias, str):
        return [[alias]]
    if isinstance(alias, AliasChoices):
        return [path for choice in alias.choices for path in alias_paths(choice)]
    return [] if alias is None else [alias.path]
