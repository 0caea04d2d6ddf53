"""Many skills and projects have a `scripts` or a `utils`. In a session, a call for one must not get another's."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

# The folders that calls have imported from first: skills', and the working directory. The latest is last.
roots: list[str] = []
# By root and top name. They come back as they were, with the next call for that root.
set_aside: dict[tuple[str, str], dict[str, ModuleType]] = {}


def enter_root(root: str) -> None:
    """Modules that this root has no rival for stay, as the session's variables may need them."""
    if roots[-1:] == [root]:
        return
    roots[:] = [*(each for each in roots if each != root), root]
    for other, top in find_rivalled(root):
        if names := [name for name in list(sys.modules) if name.partition(".")[0] == top]:
            set_aside[other, top] = {name: sys.modules.pop(name) for name in names}
    for owner, top in list(set_aside):
        if owner == root and top not in sys.modules:
            sys.modules.update(set_aside.pop((owner, top)))


def find_rivalled(root: str) -> set[tuple[str, str]]:
    """A rival has the module's name at the top, or its place in a folder that code put on the search path."""
    found: set[tuple[str, str]] = set()
    for name, module in list(sys.modules.items()):
        file = str(vars(module).get("__file__")) if type(module) is type(sys) else ""
        owner = max((each for each in roots if file.startswith(f"{each}/")), key=len, default=root)
        if owner != root and "-packages/" not in file:
            top = name.partition(".")[0]
            places = (top, f"{top}.py", file[len(owner) + 1 :])
            if any(os.path.exists(f"{root}/{place}") for place in places):
                found.add((owner, top))
    return found
