"""A docstring's summary and parameter descriptions, as FastMCP reads them through griffe.

Each reader gives a list of sections. A section is a kind ("text", "parameters", "other parameters",
"note" for a heading that griffe does not know, or "other") and its content.
"""

import inspect
import re
from typing import Any

from _host import is_unknown

from .._versions import VERSION

Section = tuple[str, Any]

PARAMETER_HEADINGS = ("args", "arguments", "params", "parameters")
SHARED_HEADINGS = (
    "attributes",
    "classes",
    "examples",
    "functions",
    "methods",
    "modules",
    "raises",
    "receives",
    "returns",
    "type aliases",
    "type parameters",
    "warns",
    "yields",
)
# Google sections whose entries count only when they have a colon.
NAMED_ENTRIES = (
    "attributes",
    "classes",
    "exceptions",
    "functions",
    "methods",
    "modules",
    "raises",
    "warnings",
    "warns",
)
# Notes under these headings end the summary. Others are part of it.
CLOSING_NOTES = (
    "attention caution danger error example hint important note notes raise references "
    "return see-also tip todo "
    "warning yield"
).split()
SPHINX_PARAMETERS = (":param", ":arg", ":key")
SPHINX_SECTIONS = (":var", ":ivar", ":cvar", ":return", ":raise", ":except")


def _is_blank(line: str) -> bool:
    return not line.strip()


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _is_fence(line: str) -> bool:
    return line.lstrip(" ").startswith("```")


def _add_text(sections: list[Section], lines: list[str]) -> None:
    if any(lines):
        sections.append(("text", "\n".join(lines).rstrip("\n")))


def _google_kind(heading: str) -> str:
    first, _, last = heading.partition(" ")
    if heading in PARAMETER_HEADINGS:
        return "parameters"
    if (
        first == "other"
        and last in PARAMETER_HEADINGS
        or heading in ("keyword args", "keyword arguments")
    ):
        return "other parameters"
    is_known = (
        heading in SHARED_HEADINGS
        or heading in NAMED_ENTRIES
        or first == "type"
        and last in PARAMETER_HEADINGS
    )
    return "other" if is_known else "note"


def _google_heading(lines: list[str], at: int) -> Any:
    """A heading has a blank line above it, and an indented line right below."""
    if ":" not in lines[at] or at + 1 == len(lines) or at > 0 and not _is_blank(lines[at - 1]):
        return None
    below = [line.startswith(" ") and not _is_blank(line) for line in lines[at + 1 : at + 3]]
    if not any(below) or _is_blank(lines[at + 1]):
        return None
    return re.match(r"(\w[\s\w-]*):(?:\s+(\S.*))?\s*$", lines[at])


def _google_entries(block: list[str]) -> list[list[str]]:
    depth = _indent(block[0]) if block else 0
    entries: list[list[str]] = []
    for line in block:
        if _is_blank(line):
            entries[-1].append("")
        elif _indent(line) > depth:
            entries[-1].append(line[min(_indent(line), 2 * depth) :])
        else:
            entries.append([line[depth:]])
    return entries


def _google_parameters(block: list[str]) -> dict[str, str]:
    parameters = {}
    for first, *rest in _google_entries(block):
        name, colon, text = first.partition(":")
        name = name.strip()
        if colon:
            name = name.partition("(")[0].strip() if name.endswith(")") else name
            parameters[name] = "\n".join([text.lstrip(), *rest]).rstrip("\n")
    return parameters


def _google(lines: list[str]) -> list[Section]:
    sections: list[Section] = []
    text: list[str] = []
    in_code, resume = False, 0
    for at, line in enumerate(lines):
        if at < resume:
            continue
        heading = None if in_code else _google_heading(lines, at)
        in_code = in_code != _is_fence(line)
        depth = _indent(lines[at + 1]) if heading else 0
        kind = _google_kind(heading.group(1).lower()) if heading else ""
        if not heading or kind == "note" and not depth:
            text.append(line)
            continue
        resume = at + 1
        while (
            depth
            and resume < len(lines)
            and (_is_blank(lines[resume]) or lines[resume].startswith(" " * depth))
        ):
            resume += 1
        block = lines[at + 1 : resume]
        _add_text(sections, text)
        text = []
        name = heading.group(1).lower()
        if kind == "note":
            body = "\n".join([entry[depth:] for entry in block]).rstrip("\n")
            sections.append(
                (kind, (name.replace(" ", "-"), heading.group(2) or heading.group(1), body))
            )
        elif kind != "other" or name in NAMED_ENTRIES:
            entries = _google_parameters(block)
            if entries:
                sections.append((kind, entries))
        elif block or name == "examples":
            sections.append((kind, None))
    _add_text(sections, text)
    return sections


def _is_underline(line: str) -> bool:
    return "-" in line and _is_blank(line.replace("-", ""))


def _numpy_parameters(block: list[str]) -> dict[str, str]:
    entries: list[list[str]] = []
    for line in block:
        if not _is_blank(line) and (not entries or not line.startswith(" ")):
            entries.append([line])
        elif entries:
            entries[-1].append("" if _is_blank(line) else line[min(_indent(line), 4) :])
    parameters = {}
    for first, *rest in entries:
        names = re.match(
            r"\*{0,2}[A-Za-z_][A-Za-z0-9_]*(?:,\s\*{0,2}[A-Za-z_][A-Za-z0-9_]*)*", first
        )
        for name in names.group(0).split(", ") if names else []:
            parameters[name] = "\n".join(rest).rstrip()
    return parameters


def _numpy(lines: list[str]) -> list[Section]:
    starts, in_code = [], False
    for at, line in enumerate(lines[:-1]):
        if (
            not in_code
            and not _is_fence(line)
            and not _is_blank(line)
            and _is_underline(lines[at + 1])
        ):
            starts.append(at)
        in_code = in_code != _is_fence(line)
    sections: list[Section] = []
    if starts:
        _add_text(sections, ["" if _is_blank(line) else line for line in lines[: starts[0]]])
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        heading, block = lines[start].lower(), lines[start + 2 : end]
        if heading in ("parameters", "other parameters"):
            entries = _numpy_parameters(block)
            if entries:
                sections.append((heading, entries))
        elif heading in SHARED_HEADINGS or heading == "deprecated":
            sections.extend([("other", None)] if any([line.strip() for line in block]) else [])
        else:
            name = "warning" if heading == "warnings" else heading.replace(" ", "-")
            sections.append(("note", (name, lines[start], "\n".join(block).rstrip("\n"))))
    return sections


def _sphinx(lines: list[str]) -> list[Section]:
    text: list[str] = []
    fields: list[list[str]] = []
    current = text
    for line in lines:
        if line.startswith((*SPHINX_PARAMETERS, *SPHINX_SECTIONS, ":type", ":rtype")):
            current = []
            fields.append(current)
        elif line.startswith(":"):
            current = text
        current.append(line)
    parameters: dict[str, str] = {}
    has_others = False
    for field in fields:
        parts = inspect.cleandoc("\n".join(field)).split(":", 2)
        if len(parts) == 3 and field[0].startswith(SPHINX_PARAMETERS) and " " in parts[1]:
            parameters.setdefault(parts[1].split(" ")[-1], parts[2].strip())
        elif (
            len(parts) == 3
            and field[0].startswith(SPHINX_SECTIONS)
            and not field[0].startswith(":vartype")
        ):
            has_others = has_others or field[0].startswith(":return") or " " in parts[1]
    while text and _is_blank(text[-1]):
        text.pop()
    sections: list[Section] = [("text", "\n".join(text))]
    if parameters:
        sections.append(("parameters", parameters))
    return [*sections, ("other", None)] if has_others else sections


def _summarise(sections: list[Section]) -> tuple[str | None, dict[str, str], bool]:
    """The description, the parameters, and whether FastMCP takes this reading."""
    parameters: dict[str, str] = {}
    texts: list[str] = []
    is_structured = False
    joins = VERSION >= (4, 2, 10)
    for kind, content in sections:
        if kind == "text":
            if not (is_structured if joins else texts):
                texts.append(content)
        elif kind == "note" and VERSION >= (4, 1, 7) and content[0] not in CLOSING_NOTES:
            if joins and not is_structured:
                body = ["    " + line if line else "" for line in content[2].strip().splitlines()]
                texts.append("\n".join([content[1] + ":", *body]))
        else:
            is_structured = True
            if kind == "parameters" or kind == "other parameters" and joins:
                parameters.update(content)
    description = texts[0] if texts else None
    if joins:
        description = "\n\n".join([text for text in texts if text]).strip() or None
    return description, parameters, is_structured if VERSION >= (4, 1) else bool(parameters)


def docstring_of(function: Any) -> Any:
    if VERSION < (2, 9):
        return function.__doc__ or ("" if VERSION < (2, 5, 2) else None)
    return inspect.getdoc(function)


def parse_docstring(doc: Any) -> tuple[Any, Any]:
    """The description, and each parameter's."""
    if VERSION < (3, 2, 4):
        return doc, {}
    if is_unknown(doc):
        return doc, doc
    if not doc:
        return None, {}
    lines = inspect.cleandoc(doc.rstrip()).split("\n")
    for read, mark in ((_google, ":"), (_numpy, "-"), (_sphinx, ":")):
        if mark in doc and len(lines) > 1 or doc.startswith(":"):
            description, parameters, is_taken = _summarise(read(lines))
            if is_taken:
                return description, parameters
    return doc, {}
