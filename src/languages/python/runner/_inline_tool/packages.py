"""Lets a Python import its tool's packages. It stands alone, for `sitecustomize` to load too."""

import os
import sys


def add_packages(prefix: str) -> None:
    """As in a virtualenv: after the standard library, and before the interpreter's own packages."""
    version = "%d.%d" % sys.version_info[:2]
    folders = [f"{prefix}/lib/{name}/site-packages" for name in os.listdir(f"{prefix}/lib") if version in name]
    if not folders or folders[0] in sys.path:
        return
    import site

    before = sys.path[:]
    site.addsitedir(folders[0])
    added = [folder for folder in sys.path if folder not in before]
    standard = os.path.dirname(os.__file__)
    later = before[before.index(standard) :] if standard in before else []
    first_own = next((folder for folder in later if folder.endswith("-packages")), None)
    at = before.index(first_own) if first_own else len(before)
    sys.path[:] = [*before[:at], *added, *before[at:]]
