"""Tells a cell's processes from the rest. Orphans come to the supervisor, so they are exactly its descendants."""

from __future__ import annotations

import errno
import os

MAX_GENERATIONS = 4096
TICK_MS = 10


def check_receiver(receiver: int) -> None:
    """Raises unless a signal stays in the cell. As for `kill`, 0 is the caller's group and a negative id another."""
    if receiver < -1:
        # A group lies within one session, and the cell shares no session with an outsider.
        members = [pid for pid, _, group in list_all() if group == -receiver]
        if not members:
            raise OSError(errno.ESRCH, "")
        is_inside = any(map(is_descendant, members))
    else:
        if receiver > 0 and read_family(receiver) is None:
            raise OSError(errno.ESRCH, "")
        is_inside = receiver == 0 or is_descendant(receiver)
    if not is_inside:
        raise OSError(errno.EPERM, "")


def is_descendant(pid: int) -> bool:
    at = pid
    for _ in range(MAX_GENERATIONS):
        family = read_family(at)
        if family is None and at != pid:
            at = pid  # An ancestor has just ended, and its children have a new parent.
        elif family is None or family[0] == 0:
            return False
        elif family[0] == os.getpid():
            return True
        else:
            at = family[0]
    return False


def list_all() -> list[tuple[int, int, int]]:
    """Each process with its parent and its group."""
    families = ((pid, read_family(pid)) for pid in map(int, filter(str.isdigit, os.listdir("/proc"))))
    return [(pid, *family) for pid, family in families if family]


def sum_others_cpu_ms() -> int:
    """For the first process of a namespace. Each of the others counts with the children that it has reaped."""
    others = (int(name) for name in os.listdir("/proc") if name.isdigit() and name != "1")
    return TICK_MS * sum(int(ticks) for pid in others for ticks in read_stat(pid)[11:15])


def read_family(pid: int) -> tuple[int, int] | None:
    fields = read_stat(pid)
    return (int(fields[1]), int(fields[2])) if fields else None


def read_stat(pid: int) -> list[bytes]:
    """The fields after its name, or none if it is gone."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            return file.read().rpartition(b")")[2].split()
    except OSError:
        return []
