import os
from typing import Any

import _host
import _runtime


class StringIO:
    def __init__(self, initial_value: Any = "") -> None:
        self._unread = self._contents = initial_value

    def read(self, size: int = -1) -> Any:
        text, self._unread = (
            (self._unread, "") if size < 0 else (self._unread[:size], self._unread[size:])
        )
        return text

    def readlines(self) -> Any:
        *lines, last = self.read().split("\n")
        return [line + "\n" for line in lines] + ([last] if last else [])

    def readline(self) -> Any:
        line, ending, self._unread = self._unread.partition("\n")
        return line + ending

    def __iter__(self) -> Any:
        return iter(self.readlines())

    def write(self, text: Any) -> int:
        # Writing over what has not been read is not modelled.
        if self._unread:
            self._unread = self._contents = str(_runtime.opaque("io.StringIO.write")())
        self._contents = self._contents + text if self._contents else text
        return len(text)

    def writelines(self, lines: Any) -> None:
        self.write("".join(lines))

    def getvalue(self) -> Any:
        return self._contents

    def seek(self, *position: int) -> Any:
        if position == (0,):
            self._unread = self._contents
            return 0
        return self.truncate()

    def truncate(self, *size: int) -> Any:
        self._unread = self._contents = _runtime.opaque("io.StringIO.truncate")()
        return self._contents

    def flush(self) -> None:
        pass

    def close(self) -> None:
        self.truncate()

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *details: Any) -> None:
        self.close()


class _Writer(StringIO):
    def __init__(self, name: str, contents: Any) -> None:
        super().__init__()
        self._contents = contents
        self.name = name
        self.close()

    def write(self, text: Any) -> int:
        length = super().write(text)
        self.close()
        return length

    def close(self) -> None:
        if not _host.is_unknown(self.name):
            _runtime.modules["os"]._made[self.name] = self._contents


class _OutsideFile(StringIO):
    def __init__(self, text: Any, name: Any, mode: str) -> None:
        super().__init__(text)
        self.name, self.mode = name, mode

    def write(self, text: Any) -> int:
        _host.note_call("io.open", None, self.name, self.mode, text)
        return len(text)


def TextIOWrapper(buffer: Any, *args: Any, **options: Any) -> Any:
    if _host.is_unknown(buffer) or isinstance(buffer, StringIO):
        return _runtime.opaque("io.TextIOWrapper")()
    return _runtime.import_module("sys").stdin


def open(file: Any, mode: str = "r", *args: Any, **options: Any) -> Any:
    if _host.is_a(file, int):
        return StringIO(_runtime.opaque("io.open")())
    path = os.path.abspath(file)
    doubt = _runtime.modules["os"]._of_the_system(path)
    if _host.is_unknown(doubt):
        text = _runtime.derived(_host.may_fail(doubt), str)
        return _OutsideFile(_host.note_call("io.open", text, path, mode), path, mode)
    _host.note_call("io.open", None, path, mode)
    contents = _runtime.modules["os"]._made.get(path)
    if contents is None:
        contents = _runtime.read_file(path, "b" in mode)
    if "r" not in mode:
        return _Writer(path, contents or "" if "a" in mode else "")
    if not _host.is_unknown(contents) and contents is None:
        raise FileNotFoundError(f"No such file or directory: '{path}'")
    return StringIO(contents)
