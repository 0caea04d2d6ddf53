"""Ends the process. Python's own shutdown takes a large share of a warm call, and is skipped if it has no work."""

from __future__ import annotations

import _io
import atexit
import gc
import os
import sys

from . import channel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn


def end_process(status: int, is_plain: bool) -> NoReturn:
    """A plain tool imported nothing, so no library holds anything open for it."""
    try:
        if "threading" in sys.modules:
            attempt(sys.modules["threading"], "_shutdown")
        attempt(atexit, "_run_exitfuncs")
        is_plain = flush_files() and is_plain
        channel.send('{"type":"usage","peakBytes":%d}' % read_status(b"VmHWM"))
    finally:
        if is_plain:
            os._exit(status)
        sys.exit(status)


def flush_files() -> bool:
    """Python's shutdown would pass over a write that fails. Returns whether nothing else has a finalizer."""
    objects = gc.get_objects()
    kinds = {kind for kind in set(map(type, objects)) if hasattr(kind, "__del__")}
    files = (each for each in objects if type(each) in kinds and issubclass(type(each), _io._IOBase))  # pyright: ignore
    for file in (*files, sys.stdout, sys.stderr):
        attempt(file, "flush")
    return all(kind.__module__ == "_io" for kind in kinds)


def attempt(subject: Any, method: str) -> None:
    try:
        getattr(subject, method)()
    except OSError as error:
        # Data that could not be written must not pass for a success.
        if method == "flush" and error.errno in (27, 28, 122):
            from .failure import report

            report(error)
    except Exception:
        return


def read_status(field: bytes) -> int:
    """A size from the process's status, in bytes; 0 where there is no /proc."""
    try:
        with open("/proc/self/status", "rb", buffering=0) as file:
            return int(file.read(4096).split(field + b":")[1].split(None, 1)[0]) << 10
    except (OSError, IndexError):
        return 0
