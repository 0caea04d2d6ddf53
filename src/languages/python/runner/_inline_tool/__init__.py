"""The runner inside a Python cell.

Every call pays for what this imports, so it uses the C modules behind `json` and `ast`, and loads what only some
calls need when they need it.
"""

from __future__ import annotations

import sys

OWN_PATH = sys.path[1:]


class OwnImports:
    """Keeps a tool's folders off the search path, so that its `token.py` cannot stand in for the library's."""

    def __enter__(self) -> None:
        self.tools_path = sys.path
        sys.path = OWN_PATH[:]

    def __exit__(self, *_: object) -> None:
        sys.path = self.tools_path
