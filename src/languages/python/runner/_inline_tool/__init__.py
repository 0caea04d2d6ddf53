"""The runner inside a Python cell.

Every call pays for what this imports, so it uses the C modules behind `json` and `ast`, and loads what only some
calls need when they need it.
"""

from __future__ import annotations

import _thread
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

OWN_PATH = sys.path[1:]
importing = _thread.RLock()


class OwnImports:
    """Keeps a tool's folders off the search path, so that its `token.py` cannot stand in for the library's."""

    def __enter__(self) -> None:
        self.tools_path = sys.path
        sys.path = OWN_PATH[:]

    def __exit__(self, *_: object) -> None:
        sys.path = self.tools_path


def import_own(name: str) -> Any:
    """A module of the standard library, for any thread: two that swapped the search path at once would lose it."""
    with importing, OwnImports():
        return __import__(name)
