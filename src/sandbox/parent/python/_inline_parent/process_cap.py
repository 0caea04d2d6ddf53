"""Has the kernel cap a cell's processes, by the number of ids in its PID namespace."""

from __future__ import annotations

import os

# Once ids have passed this one, the kernel gives out none below it.
FIRST_ID = 300
MAX_ID = 1 << 22


class ProcessCap:
    """The tool's first process has a low id, so there is room for one process over the limit, which ends the call."""

    def __init__(self, most: int, last_id: int, id_limit: int) -> None:
        self.most, self.last_id, self.id_limit = most, last_id, id_limit
        self.threads = 0

    @classmethod
    def open(cls, most: int, root: str) -> ProcessCap | None:
        # Before Linux 6.14 pid_max is the whole machine's. So it is for any process but one in a namespace of its own.
        version = tuple(int(part) for part in os.uname().release.replace("-", ".").split(".")[:2] if part.isdigit())
        if not most or version < (6, 14) or os.getpid() != 1:
            return None
        try:
            return cls(most, *(os.open(f"{root}/proc/sys/kernel/{n}", os.O_WRONLY) for n in ("ns_last_pid", "pid_max")))
        except OSError:
            return None  # The watchdog still counts.

    def impose(self) -> None:
        os.pwrite(self.last_id, b"%d" % FIRST_ID, 0)
        self.write_limit()

    def admit_thread(self) -> None:
        """A thread takes an id too, and is no process."""
        self.threads += 1
        self.write_limit()

    def write_limit(self) -> None:
        os.pwrite(self.id_limit, b"%d" % min(FIRST_ID + self.most + self.threads, MAX_ID), 0)
