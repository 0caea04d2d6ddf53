"""Many skills and projects have a `scripts` or a `utils`. In a session, a call for one must not get another's."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

# The folders that calls have imported from: skills', and the working directory.
roots: set[str] = set()
# By the folder that they were imported from, and their top name.
set_aside: dict[tuple[str, str], dict[str, ModuleType]] = {}


def enter_roots(now: list[str]) -> None:
    """Modules that have no rival in these folders stay, as the session's variables may need them."""
    roots.update(now)
    if len(roots) == 1:
        return
    for folder, top in list_loaded():
        if find_source(folder, top, now) not in (None, folder) and top in sys.modules:
            set_aside[folder, top] = take_out(top)
    loaded = {top for _, top in list_loaded()}
    for folder, top in list(set_aside):
        if top not in loaded and find_source(folder, top, now) == folder:
            take_out(top)
            sys.modules.update(set_aside.pop((folder, top)))
            loaded.add(top)


def list_loaded() -> list[tuple[str, str]]:
    """The roots' own modules, as the folder on the search path and the top name."""
    found: dict[str, str] = {}
    for name, module in list(sys.modules.items()):
        file = str(vars(module).get("__file__")) if type(module) is type(sys) else ""
        stem = file.removesuffix(".py").removesuffix("/__init__")
        folder = stem.removesuffix("/" + name.replace(".", "/"))
        if folder != stem and find_root(folder) and not folder.endswith(("/site-packages", "/dist-packages")):
            found.setdefault(name.partition(".")[0], folder)
    return [(folder, top) for top, folder in found.items()]


def find_root(folder: str) -> str:
    return max((root for root in roots if f"{folder}/".startswith(f"{root}/")), key=len, default="")


def find_source(folder: str, top: str, now: list[str]) -> str | None:
    """Where the name leads now. Code that put a subfolder of one root on the search path may do so with the next."""
    below = folder[len(find_root(folder)) :]
    return next((each for root in now for each in (root + below, root) if holds_python(f"{each}/{top}")), None)


def holds_python(path: str) -> bool:
    try:
        return os.path.isfile(f"{path}.py") or any(name.endswith(".py") for name in os.listdir(path))
    except OSError:
        return False


def take_out(top: str) -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] == top}
