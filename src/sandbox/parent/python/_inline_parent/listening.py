"""Hears of a cell's supervised calls through a seccomp listener."""

from __future__ import annotations

import _thread
import ctypes
import errno
import os
import struct

from . import kernel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

RECEIVE, SEND, IS_PENDING, ADD_FD = 0xC0502100, 0xC0182101, 0x80082102, 0x40182103
GO_AHEAD = AT_NUMBER = 1


def answer(listener: int, decide: Callable[[Request], None]) -> None:
    try:
        request = Request(listener)
    except OSError:
        return  # The caller was interrupted.
    request.attempt(lambda: decide(request))


class Request:
    """One call, whose thread waits until it is answered."""

    def __init__(self, listener: int) -> None:
        self.listener = listener
        self.raw = ctypes.create_string_buffer(80)
        kernel.call("ioctl", listener, RECEIVE, self.raw)
        self.ticket, self.pid, _, self.number, _, _, *self.args = struct.unpack("QIIiIQ6Q", self.raw.raw)

    def read_int(self, index: int) -> int:
        return ctypes.c_int(self.args[index]).value

    def confirm(self) -> None:
        """Raises if the caller has gone, and its id could by now be another process's."""
        kernel.call("ioctl", self.listener, IS_PENDING, self.raw)

    def attempt(self, work: Callable[[], None]) -> None:
        """`work` answers the call, unless it raises."""
        try:
            work()
        except OSError as error:
            self.send(0, -(error.errno or errno.EPERM), 0)
        except (OverflowError, ValueError):
            self.send(0, -errno.EFAULT, 0)

    def attempt_aside(self, work: Callable[[], None]) -> None:
        """For work that may wait."""
        try:
            _thread.start_new_thread(self.attempt, (work,))
        except RuntimeError:
            raise OSError(errno.EAGAIN, "") from None

    def hand_over(self, fd: int, flags: int, at: int | None = None) -> int:
        """Moves a descriptor to the caller, and returns its number there. Of `flags`, O_CLOEXEC counts."""
        gift = struct.pack("QIIII", self.ticket, 0 if at is None else AT_NUMBER, fd, at or 0, flags & os.O_CLOEXEC)
        try:
            return kernel.call("ioctl", self.listener, ADD_FD, gift)
        finally:
            os.close(fd)

    def succeed(self, value: int = 0) -> None:
        self.send(value, 0, 0)

    def go_ahead(self) -> None:
        self.send(0, 0, GO_AHEAD)

    def finish(self, is_made: bool) -> None:
        self.send(0, 0, 0 if is_made else GO_AHEAD)

    def send(self, value: int, error: int, flags: int) -> None:
        try:
            kernel.call("ioctl", self.listener, SEND, struct.pack("QqiI", self.ticket, value, error, flags))
        except OSError:
            return
