import re
from typing import Any

import _runtime


def _dedented(text: str) -> str:
    lines = [line if line.strip(" \t") else "" for line in text.split("\n")]
    indents = sorted([line[: len(line) - len(line.lstrip(" \t"))] for line in lines if line]) or [
        ""
    ]
    margin = indents[0]
    while not indents[-1].startswith(margin):
        margin = margin[:-1]
    return "\n".join([line[len(margin) :] for line in lines])


def dedent(text: str) -> str:
    return _runtime.transform_text(text, _dedented)


def indent(text: str, prefix: str, predicate: Any = None) -> str:
    return "".join(
        [
            prefix + line if (predicate or str.strip)(line) else line
            for line in text.splitlines(True)
        ]
    )


def wrap(
    text: str,
    width: int = 70,
    *,
    initial_indent: str = "",
    subsequent_indent: str = "",
    **options: Any,
) -> Any:
    chunks = re.findall(r" +|[^ ]+", re.sub(r"[\n\r\v\f]", " ", text.expandtabs()))
    # Where words are broken is not modelled.
    if (
        options
        or "-" in text.replace(" - ", "")
        or any([len(subsequent_indent + chunk) > width for chunk in chunks])
    ):
        return _runtime.opaque("textwrap.wrap")()
    lines = [initial_indent]
    for chunk in chunks:
        if len(lines[-1] + chunk) > width and chunk.strip():
            lines.append(subsequent_indent)
        lines[-1] += chunk
    return [line.rstrip() for line in lines if line.strip()]


def fill(text: str, width: int = 70, **options: Any) -> str:
    return "\n".join(wrap(text, width, **options))
