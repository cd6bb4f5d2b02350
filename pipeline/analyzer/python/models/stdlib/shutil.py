"""The functions that change files, which are unknown from then on."""

from typing import Any

import _runtime

_os: Any = _runtime.import_module("os")
copy = copy2 = copyfile = copytree = unpack_archive = _os._changing("shutil.copy", 1)
move = _os._changing("shutil.move", 0)
rmtree = _os._changing("os.remove", 0)
