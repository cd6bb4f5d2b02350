"""python-dotenv on a machine that has no `.env` file."""

from typing import Any


def load_dotenv(*args: Any, **options: Any) -> bool:
    return False


def find_dotenv(*args: Any, **options: Any) -> str:
    return ""


def dotenv_values(*args: Any, **options: Any) -> dict[str, str | None]:
    return {}


def get_key(*args: Any, **options: Any) -> str | None:
    return None
