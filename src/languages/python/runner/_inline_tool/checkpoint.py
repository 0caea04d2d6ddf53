"""Brings a session's Python back after it has died, from a sleeping fork that was made after its last call.

The first process stays behind as the minder. Orphans come to it, so it hears how each interpreter ends, and can wake
the fork.
"""

from __future__ import annotations

import _signal  # pyright: ignore[reportMissingImports]
import _thread
import ctypes
import mmap
import os
import sys
import time

from . import channel, handles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

SET_NAME, GET_NAME, SET_CHILD_SUBREAPER = 15, 16, 36
# The host knows the fork by this, and lets it go before it ends a call for memory that the fork holds.
NAME = b"(checkpoint)"
WAKE = _signal.SIGUSR1
SIGNALS = _signal.valid_signals()
SETTLING_ROUNDS = 5

# It keeps the interpreter's lock through a call.
libc = ctypes.PyDLL(None)


class Checkpoints:
    def __init__(self) -> None:
        """Returns in a new process, below the minder."""
        self.latest: Any = memoryview(mmap.mmap(-1, 4)).cast("i")
        self.outdated: list[int] = []
        self.lasting_threads = sys.maxsize
        self.minder = os.getpid()
        # Out of reach of a shell's "kill 0".
        os.setpgid(0, 0)
        libc.prctl(SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        if interpreter := os.fork():
            self.mind(interpreter)

    def make(self) -> bool:
        """Returns True in the fork, once it has taken the interpreter's place. No other thread would come along."""
        # The host is often woken on this very core, and a result should not wait for a fork.
        os.sched_yield()
        self.drop()
        if _thread._count() or count_threads() >= self.lasting_threads:
            return False
        modules: Any = sys.modules
        # pandas imports it where it is installed, and it keeps threads.
        pool = modules["numexpr"].set_num_threads(1) if "numexpr" in modules else 1
        name = ctypes.create_string_buffer(16)
        libc.prctl(GET_NAME, name, 0, 0, 0)
        libc.prctl(SET_NAME, NAME, 0, 0, 0)
        offsets = handles.note_offsets()
        mask = _signal.pthread_sigmask(_signal.SIG_BLOCK, SIGNALS)
        # Not os.fork, whose hooks would reseed `random` and tell libraries of a new process after every call.
        pid = libc.fork()
        if pid == 0:
            self.sleep(offsets)
        elif pid > 0:
            self.latest[0] = pid
            self.check_threads()
        _signal.pthread_sigmask(_signal.SIG_SETMASK, mask)
        libc.prctl(SET_NAME, name, 0, 0, 0)
        if pool > 1:
            modules["numexpr"].set_num_threads(pool)
        return pid == 0

    def outdate(self) -> None:
        """From here on the fork is not woken."""
        if self.latest[0]:
            self.outdated.append(self.latest[0])
        self.latest[0] = 0

    def drop(self) -> None:
        self.outdate()
        self.outdated = [each for each in self.outdated if is_alive(each)]
        for pid in self.outdated:
            os.kill(pid, _signal.SIGKILL)

    def reap(self) -> None:
        """For the children that the host has killed for their number. Each holds an id, and a session has few."""
        try:
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        except ChildProcessError:
            return

    def check_threads(self) -> None:
        """OpenBLAS ends its threads at a fork. The work of any that stay would hang in the copy."""
        for _ in range(SETTLING_ROUNDS):
            if count_threads() == 1:
                return
            time.sleep(0.001)
        self.lasting_threads = count_threads() if count_threads() > 1 else sys.maxsize
        self.drop()

    def sleep(self, offsets: dict[int, int | None]) -> None:
        try:
            handles.let_go(offsets)
            while _signal.sigwaitinfo([WAKE]).si_pid != self.minder:
                pass
            while _signal.sigtimedwait(SIGNALS, 0):
                pass
        except BaseException:
            os._exit(1)
        self.outdated = []

    def mind(self, interpreter: int) -> NoReturn:
        _signal.pthread_sigmask(_signal.SIG_BLOCK, SIGNALS)
        while True:
            pid, status = os.wait()
            if pid != interpreter:
                continue
            code = 128 + os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
            interpreter, self.latest[0] = self.latest[0], 0
            if not interpreter or not is_alive(interpreter):
                os._exit(code)
            facts = f'"status":{code},"heir":[{interpreter},{self.minder}]'
            os.write(channel.REPORTS_FD, f'\n{{"type":"exit","runner":"python",{facts}}}\n'.encode())
            os.kill(interpreter, WAKE)


def is_alive(child: int) -> bool:
    """Reaps one that is not."""
    try:
        return os.waitpid(child, os.WNOHANG)[0] == 0
    except ChildProcessError:
        return False


def count_threads() -> int:
    """Under Landlock the folder cannot be listed."""
    return os.stat("/proc/self/task").st_nlink - 2
