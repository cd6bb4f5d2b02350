import re


def to_pascal(snake: str) -> str:
    titled = snake.title()
    kept = ""
    for index, letter in enumerate(titled):
        before, after = titled[index - 1 : index], titled[index + 1 : index + 2]
        joins_words = letter == "_" and before.isalnum() and (after.isupper() or after.isdigit())
        if not joins_words:
            kept += letter
    return kept


def to_camel(snake: str) -> str:
    if snake.isalnum() and snake[0].islower() and not re.search(r"[0-9][a-z]", snake):
        return snake
    pascal = to_pascal(snake)
    first = len(pascal) - len(pascal.lstrip("_"))
    return pascal[: first + 1].lower() + pascal[first + 1 :]


def to_snake(camel: str) -> str:
    spaced = ""
    for index, letter in enumerate(camel):
        before, after = camel[index - 1 : index], camel[index + 1 : index + 2]
        starts_word = letter.isupper() and (
            before.islower() or before.isdigit() or before.isupper() and after.islower()
        )
        if starts_word or letter.isdigit() and before.islower():
            spaced += "_"
        spaced += letter
    return spaced.replace("-", "_").lower()
