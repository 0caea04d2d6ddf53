"""Lists a process's own descriptors where it may not read /proc, as joblib does between a fork and an exec.

It imports nothing of the runner, since `sitecustomize.py` loads it too.
"""

from __future__ import annotations

import os
import select
from typing import Any

MAX_DESCRIPTORS = 65536


def install() -> None:
    os.listdir = ListDirectory()
    os.supports_fd.add(os.listdir)


class ListDirectory:
    """A class, as a function would be bound to any class that keeps it, and the built-in is not."""

    __module__, __name__ = "os", "listdir"
    original: Any = os.listdir

    def __call__(self, path: Any = None) -> Any:
        try:
            return self.original(path)
        except PermissionError:
            if path != "/proc/self/fd":
                raise
        count = min(os.sysconf("SC_OPEN_MAX"), MAX_DESCRIPTORS)
        poll = select.poll()
        for fd in range(count):
            poll.register(fd, 0)
        closed = {fd for fd, events in poll.poll(0) if events & select.POLLNVAL}
        return [str(fd) for fd in range(count) if fd not in closed]

    def __reduce__(self) -> str:
        return "listdir"
