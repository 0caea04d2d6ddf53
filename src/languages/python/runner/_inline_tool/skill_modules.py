"""Many skills have a `scripts` or a `utils`. In a session, a call for one must not get another's."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

roots: list[str] = []
# By the skill's folder and the top name. They come back as they were, with the next call for that skill.
set_aside: dict[tuple[str, str], dict[str, ModuleType]] = {}


def enter_skill(root: str) -> None:
    """Modules that this skill has no rival for stay, as the session's variables may need them."""
    if roots[-1:] == [root]:
        return
    roots[:] = [*(each for each in roots if each != root), root]
    for top in {name.removesuffix(".py") for name in os.listdir(root)}:
        if top in sys.modules:
            put_aside(top)
        if top not in sys.modules:
            sys.modules.update(set_aside.pop((root, top), {}))


def put_aside(top: str) -> None:
    loaded = {name: module for name, module in list(sys.modules.items()) if name.partition(".")[0] == top}
    files = [str(vars(module).get("__file__")) for module in loaded.values() if type(module) is type(sys)]
    for other in roots[:-1]:
        if any(file.startswith((f"{other}/{top}/", f"{other}/{top}.")) for file in files):
            set_aside[other, top] = {name: sys.modules.pop(name) for name in loaded}
            return
