import os
from fnmatch import fnmatch
from typing import Any

import _host
import _runtime


def _below(folder: str, parts: Any) -> Any:
    _host.note_call("io.open", None, folder)
    if _host.is_unknown(folder) or not parts:
        return _runtime.derived(folder, object) if parts else [folder]
    if not any([letter in parts[0] for letter in "*?["]):
        path = os.path.join(folder, parts[0])
        return _below(path, parts[1:]) if parts[1:] or os.path.exists(path) else []
    doubt = _runtime.modules["os"]._of_the_system(os.path.abspath(folder))
    if _host.is_unknown(doubt):
        return _runtime.derived(doubt, object)
    children = [os.path.join(folder, name) for name in _runtime.list_folder(folder or ".") or ()]
    if parts[0] == "**":
        deeper = [
            path
            for child in children
            if not _runtime.is_file(child)
            for path in _below(child, parts)
        ]
        return _below(folder, parts[1:]) + deeper
    return [
        path
        for child in children
        if fnmatch(os.path.basename(child), parts[0])
        for path in _below(child, parts[1:])
    ]


def glob(pathname: Any, *, recursive: bool = False) -> Any:
    if _host.is_unknown(pathname):
        _host.note_call("io.open", None, pathname)
        return _runtime.derived(pathname, object)
    return _below(
        "/" if pathname.startswith("/") else "",
        (pathname if recursive else pathname.replace("**", "*")).split("/"),
    )


iglob = glob
