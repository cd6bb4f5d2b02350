from datetime import tzinfo


class ZoneInfoNotFoundError(KeyError):
    pass


class ZoneInfo(tzinfo):
    def __init__(self, key: str) -> None:
        self.key = key

    def __str__(self) -> str:
        return self.key
