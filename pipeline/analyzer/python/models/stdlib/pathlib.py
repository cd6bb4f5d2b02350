import os
from typing import Any

import _host
import _runtime


class PurePath:
    def __init__(self, *parts: Any) -> None:
        text: Any = os.path.join(*parts) if parts else ""
        if not _host.is_unknown(text):
            root = "/" if text.startswith("/") else ""
            text = (
                root + "/".join([part for part in text.split("/") if part not in ("", ".")]) or "."
            )
        self._text = text

    def __str__(self) -> str:
        return str(self._text)

    __fspath__ = as_posix = __str__

    def __repr__(self) -> str:
        return f"{'PosixPath' if isinstance(self, Path) else 'PurePosixPath'}({self._text!r})"

    def __eq__(self, other: object) -> Any:
        return isinstance(other, PurePath) and self._text == other._text

    def __lt__(self, other: "PurePath") -> Any:
        return self.parts < other.parts

    def __hash__(self) -> int:
        return hash(self._text)

    def joinpath(self, *parts: Any) -> Any:
        return type(self)(self._text, *parts)

    __truediv__ = joinpath

    def __rtruediv__(self, other: Any) -> Any:
        return type(self)(other, self._text)

    @property
    def parts(self) -> Any:
        if _host.is_unknown(self._text):
            return _host.derived_from(_runtime.derived(self._text, object), self._text)
        names = [part for part in self._text.split("/") if part not in ("", ".")]
        return tuple(["/", *names] if self.is_absolute() else names)

    @property
    def parent(self) -> Any:
        return type(self)(os.path.dirname(self._text))

    @property
    def parents(self) -> Any:
        if _host.is_unknown(self._text):
            return _runtime.derived(self._text, object)
        return () if self.parent == self else (self.parent, *self.parent.parents)

    @property
    def name(self) -> Any:
        return "" if self._text == "." else os.path.basename(self._text)

    @property
    def stem(self) -> Any:
        return os.path.splitext(self.name)[0]

    @property
    def suffix(self) -> Any:
        return os.path.splitext(self.name)[1]

    def with_name(self, name: str) -> Any:
        return self.parent / name

    def with_suffix(self, suffix: str) -> Any:
        return self.with_name(self.stem + suffix)

    def is_absolute(self) -> Any:
        return self._text.startswith("/")

    def is_relative_to(self, other: Any) -> Any:
        if _host.is_unknown(self._text):
            _host.note_check(self._text)
            return _runtime.derived(self._text, bool)
        base = PurePath(other).parts
        return self.parts[: len(base)] == base

    def relative_to(self, other: Any) -> Any:
        if not self.is_relative_to(other):
            raise ValueError(f"{self} is not in the subpath of {other}")
        return type(self)(*self.parts[len(PurePath(other).parts) :])

    def as_uri(self) -> str:
        return f"file://{self}"


class Path(PurePath):
    @classmethod
    def home(cls) -> Any:
        return cls(_runtime.home_folder)

    @classmethod
    def cwd(cls) -> Any:
        return cls(_runtime.working_folder)

    def resolve(self, strict: bool = False) -> Any:
        return type(self)(os.path.abspath(self._text))

    absolute = resolve

    def expanduser(self) -> Any:
        return type(self)(os.path.expanduser(self._text))

    def exists(self) -> bool:
        return os.path.exists(self._text)

    def is_file(self) -> bool:
        return os.path.isfile(self._text)

    def is_dir(self) -> bool:
        return os.path.isdir(self._text)

    def is_symlink(self) -> bool:
        return os.path.islink(self._text)

    def mkdir(self, *args: Any, **options: Any) -> None:
        os.makedirs(self._text)

    def open(self, mode: str = "r", *args: Any, **options: Any) -> Any:
        return open(self._text, mode)

    def read_text(self, *args: Any, **options: Any) -> Any:
        return self.open().read()

    def read_bytes(self) -> Any:
        return self.open("rb").read()

    def write_text(self, data: Any, *args: Any, **options: Any) -> None:
        with self.open("w") as file:
            file.write(data)

    write_bytes = write_text

    def unlink(self, missing_ok: bool = False) -> Any:
        return os.remove(self)

    def rename(self, *paths: Any, **options: Any) -> Any:
        change: Any = os.rename
        return change(self, *paths)

    rmdir = unlink
    replace = touch = symlink_to = rename

    def iterdir(self) -> Any:
        return iter([self / name for name in os.listdir(self._text)])

    def glob(self, pattern: str) -> Any:
        return iter(
            [
                type(self)(path)
                for path in _runtime.import_module("glob")._below(self._text, pattern.split("/"))
            ]
        )

    def rglob(self, pattern: str) -> Any:
        return self.glob("**/" + pattern)


PosixPath, PurePosixPath = Path, PurePath
