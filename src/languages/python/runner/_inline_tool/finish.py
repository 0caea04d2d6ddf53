"""Ends the process with the effects of Python's own shutdown, but without taking every object apart."""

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


def end_process(status: int) -> NoReturn:
    try:
        if "threading" in sys.modules:
            attempt(sys.modules["threading"], "_shutdown")
        attempt(atexit, "_run_exitfuncs")
        finalize_objects()
        channel.send('{"type":"usage","peakBytes":%d}' % read_status(b"VmHWM"))
    finally:
        os._exit(status)


def finalize_objects() -> None:
    """An unclosed file is flushed, and an unclosed archive gets its ending, outer layers first."""
    objects = gc.get_objects()
    kinds = {kind for kind in set(map(type, objects)) if hasattr(kind, "__del__")}
    pending = [each for each in objects if type(each) in kinds]
    files = [*(each for each in pending if issubclass(type(each), _io._IOBase)), sys.stdout, sys.stderr]  # pyright: ignore
    for file in files:
        attempt(file, "flush")
    for each in pending:
        if type(each).__module__ != "_io" and each is not sys.stdout and each is not sys.stderr:
            attempt(each, "__del__")
    for file in files:
        attempt(file, "flush")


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
