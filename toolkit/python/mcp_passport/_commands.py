"""The commands as functions. Credentials go in the program's environment, not its arguments."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields

from ._binary import Error, Json, StrPath, run


@dataclass(frozen=True)
class ProbeReport:
    """What `mcp-passport probe --json` prints.

    None means not known; `error` says why a list was not read.
    """

    server_command: list[str]
    connection_successful: bool
    error: str | None
    tools_count: int | None
    prompts_count: int | None
    resources_count: int | None
    toolset_contract_hash: str | None
    toolset_canonical_hash: str | None
    match: Json | None
    repository_url: str | None
    homepage_url: str | None
    install_command: str | None
    author: str | None
    latest_version: str | None
    is_outdated: bool | None
    raw: Json = field(repr=False)

    def to_dict(self) -> Json:
        return self.raw


def identify_stdio(
    command: Sequence[StrPath],
    timeout: float = 10.0,
    passports_dir: StrPath | None = None,
    *,
    catalog: StrPath | None = None,
    env: Mapping[str, str] | None = None,
) -> ProbeReport:
    """Start a server, read its lists, stop it, and look it up in the catalog.

    The server gets a minimal environment and `env`. It is not sandboxed.
    """
    if isinstance(command, str):
        raise Error("give the command as a list of words")
    names = [f"--env={name}" for name in env or {}]
    return _probe([*names, "--", *command], env or {}, timeout, passports_dir, catalog)


def identify_http(
    url: str,
    headers: Mapping[str, str] | None = None,
    timeout: float = 10.0,
    passports_dir: StrPath | None = None,
    *,
    catalog: StrPath | None = None,
) -> ProbeReport:
    """Read a server's lists over streamable HTTP or HTTP+SSE, and look it up in the catalog."""
    lines = [f"{name}: {value}" for name, value in (headers or {}).items()]
    if any("\n" in line for line in lines):
        raise Error("a header holds a line break")
    return _probe(
        [f"--url={url}"],
        {"MCP_PASSPORT_HEADERS": "\n".join(lines)},
        timeout,
        passports_dir,
        catalog,
    )


def analyze(target: StrPath, dependencies: Sequence[StrPath] = ()) -> Json:
    """The passport of an archive, a script, a source tree or a package URL. Nothing of it is run.

    Read the release's `status`, and each tool's `complete`, before relying on a list.
    """
    passport: Json = run(["analyze", "--json", *_with(dependencies), "--", target])
    return passport


def search(
    query: str = "",
    limit: int = 10,
    *,
    catalog: StrPath | None = None,
    filters: Mapping[str, str] | None = None,
    semantic: bool = False,
    model: StrPath | None = None,
) -> list[Json]:
    """The packages that best match a query, the best first.

    `filters` has the command's filters by name, such as {"effect": "network", "grade": "A,B"}.
    `semantic` ranks by meaning too, with `model`: a folder, or a name on the Hugging Face hub.
    """
    options = [f"--{name}={value}" for name, value in (filters or {}).items()]
    if semantic:
        options.append("--semantic")
    if model is not None:
        options.append(f"--model={os.fspath(model)}")
    hits: list[Json] = run(
        ["search", "--json", f"--limit={limit}", *options, *_places(None, catalog), "--", query]
    )
    return hits


def diff(
    old: StrPath,
    new: StrPath,
    dependencies: Sequence[StrPath] = (),
    *,
    catalog: StrPath | None = None,
) -> Json:
    """The changes between two of: NAME@VERSION or a purl in the catalog, a source, a saved list.

    No changes means no difference only if `not_compared` is empty too.
    """
    changes: Json = run(
        ["diff", "--json", *_with(dependencies), *_places(None, catalog), "--", old, new]
    )
    return changes


def check(target: StrPath) -> Json:
    """The report card of an archive, a script, a source tree, a package URL or a saved tool list.

    Nothing is run. `score` and `grade` are None unless every default tool is known.
    """
    name = os.fspath(target)
    if not name.startswith("pkg:"):
        # The command would take any other text for a command line, and start it.
        if not os.path.exists(name):
            raise Error(f"{name} is not a source or a saved tool list")
        name = os.path.abspath(name)
    card: Json = run(["check", "--json", name])
    return card


def _with(dependencies: Sequence[StrPath]) -> list[str]:
    return [f"--with={os.fspath(path)}" for path in dependencies]


def _places(folder: StrPath | None, catalog: StrPath | None) -> list[str]:
    named = (("dir", folder), ("catalog", catalog))
    return [f"--{flag}={os.fspath(path)}" for flag, path in named if path]


def _probe(
    target: Sequence[StrPath],
    variables: Mapping[str, str],
    timeout: float,
    folder: StrPath | None,
    catalog: StrPath | None,
) -> ProbeReport:
    places = _places(folder, catalog)
    raw = run(["probe", "--json", f"--timeout={timeout}", *places, *target], variables)
    values: Json = {known.name: raw.get(known.name) for known in fields(ProbeReport)}
    return ProbeReport(**{**values, "raw": raw})
