from typing import Any

import _host
import _runtime

_os = _runtime.modules["os"]
sep = "/"
_ALWAYS_THERE = (
    "/",
    "/tmp",
    _runtime.home_folder,
    _runtime.temporary_folder,
    _runtime.working_folder,
)


def join(first: Any, *others: Any) -> Any:
    path = _os.fspath(first)
    for part in [_os.fspath(other) for other in others]:
        if _host.is_unknown(path) or _host.is_unknown(part):
            path = f"{path}/{part}"
        else:
            path = (
                part
                if part.startswith("/")
                else path + part
                if not path or path.endswith("/")
                else f"{path}/{part}"
            )
    return path


def split(path: Any) -> tuple[Any, Any]:
    path = _os.fspath(path)
    if _host.is_unknown(path):
        return _runtime.derived(path, str), _host.tamed(_runtime.derived(path, str))
    head, slash, tail = path.rpartition("/")
    return head.rstrip("/") or slash, tail


def dirname(path: Any) -> Any:
    return split(path)[0]


def basename(path: Any) -> Any:
    return split(path)[1]


def splitext(path: Any) -> tuple[Any, Any]:
    path = _os.fspath(path)
    stem, dot, extension = basename(path).lstrip(".").rpartition(".")
    return (path[: -len(dot + extension)], dot + extension) if stem else (path, "")


def isabs(path: Any) -> Any:
    return _os.fspath(path).startswith("/")


def normpath(path: Any) -> Any:
    path = _os.fspath(path)
    if _host.is_unknown(path):
        return path
    root = "/" if path.startswith("/") else ""
    parts: list[str] = []
    for part in path.split("/"):
        if part == ".." and (root or parts and parts[-1] != ".."):
            parts = parts[:-1]
        elif part not in ("", "."):
            parts.append(part)
    return root + "/".join(parts) or "."


def abspath(path: Any, **options: Any) -> Any:
    path = _os.fspath(path)
    return path if _host.is_unknown(path) else normpath(join(_runtime.working_folder, path))


realpath = abspath


def normcase(path: Any) -> Any:
    return _os.fspath(path)


def relpath(path: Any, start: Any = ".") -> Any:
    own, base = [abspath(it).rstrip("/").split("/") for it in (path, start)]
    shared = len([at for at in range(1, len(base) + 1) if own[:at] == base[:at]])
    return "/".join([".."] * (len(base) - shared) + own[shared:]) or "."


def expanduser(path: Any) -> Any:
    path = _os.fspath(path)
    return (
        _runtime.home_folder + path[1:]
        if not _host.is_unknown(path) and path.split("/")[0] == "~"
        else path
    )


def expandvars(path: Any) -> Any:
    path = _os.fspath(path)
    if _host.is_unknown(path) or "$" not in path:
        return path
    return _runtime.import_module("re").sub(
        r"\$\{?(\w+)\}?", lambda found: _os.getenv(found[1], found[0]), path
    )


def isfile(path: Any) -> Any:
    path = abspath(path)
    _host.note_call("io.open", None, path)
    if _host.is_unknown(doubt := _os._of_the_system(path)):
        return _runtime.derived(doubt, bool)
    return _is_own_file(path) or not isdir(path) and _runtime.is_user_file(path)


def _is_own_file(path: Any) -> Any:
    """Whether the package ships it, or start-up has written it."""
    return _runtime.is_file(path) or _os._made.get(path) is not None


def isdir(path: Any) -> Any:
    path = abspath(path)
    _host.note_call("io.open", None, path)
    if _host.is_unknown(doubt := _os._of_the_system(path)):
        return _runtime.derived(doubt, bool)
    return (
        path in _ALWAYS_THERE
        or _runtime.list_folder(path) is not None
        or _os._made.get(path, "") is None
    )


def exists(path: Any) -> Any:
    return isfile(path) if _host.is_unknown(path) else isfile(path) or isdir(path)


lexists = exists


def islink(path: Any) -> Any:
    doubt = _os._of_the_system(abspath(path))
    return _host.is_unknown(doubt) and _runtime.derived(doubt, bool)
