"""Runs a tool in a fork of a parent that has loaded this runner, so that it looks like a Python of its own."""

from __future__ import annotations

import os
import sys

from . import OWN_PATH, channel, finish
from . import run as running

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

# The C library's `exit`, which the parent provides.
leave: Callable[[int], object] | None = None
# What the preloads set, as they would have in the cell.
preloads_variables: dict[str, str] = {}
numexpr_threads = 1


def prepare(preload: list[str]) -> None:
    """In the parent, once."""
    global numexpr_threads
    OWN_PATH[:] = sys.path
    finish.leave = leave
    running.prepare(preload)
    modules: Any = sys.modules
    # pandas imports it where it is installed, and it starts its threads at once.
    if "numexpr" in modules:
        numexpr_threads = modules["numexpr"].set_num_threads(1)


def run(given: dict[str, str], virtualenv: dict[str, str] | None) -> None:
    """In the fork. `random` has reseeded itself."""
    modules: Any = sys.modules
    channel.main_process = os.getpid()
    env = {**given, **preloads_variables}
    for name in [name for name in os.environ if name not in env]:
        del os.environ[name]
    os.environ.update({name: value for name, value in env.items() if os.environ.get(name) != value})
    site = modules["site"]
    site.USER_BASE, site.USER_SITE = None, None
    if virtualenv:
        sys.executable = virtualenv["executable"]
        sys.prefix = sys.exec_prefix = virtualenv["prefix"]
        site.main()
        OWN_PATH[:] = sys.path
    site.getusersitepackages()
    if "numpy.random" in modules:
        modules["numpy.random"].seed()
    if "multiprocessing.process" in modules:
        modules["multiprocessing.process"].current_process().authkey = os.urandom(32)
    if "tempfile" in modules:
        modules["tempfile"].tempdir = None
    if numexpr_threads > 1:
        modules["numexpr"].set_num_threads(numexpr_threads)
    running.serve()
