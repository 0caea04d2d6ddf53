"""Answers the calls that a cell's seccomp filter leaves to the supervisor."""

from __future__ import annotations

import ctypes
import errno
import struct

import kernel
import metadata

RECEIVE, SEND, IS_PENDING = 0xC0502100, 0xC0182101, 0x80082102
GO_AHEAD = 1
# Always let through, until the cell is ending. From then on no process can leave the group that is about to be killed.
REGROUPING = ("setsid", "setpgid")


def answer(listener: int, numbers: dict[str, int], writable: list[bytes]) -> None:
    request = ctypes.create_string_buffer(80)
    try:
        kernel.call("ioctl", listener, RECEIVE, request)
    except OSError:
        return  # The caller was interrupted.
    ticket, pid, _, number, _, _, *args = struct.unpack("QIIiIQ6Q", request.raw)
    name = next(name for name, each in numbers.items() if each == number)
    failure = 0
    try:
        if name not in REGROUPING:
            metadata.change_for(pid, name, args, writable, lambda: kernel.call("ioctl", listener, IS_PENDING, request))
    except OSError as error:
        failure = error.errno or errno.EPERM
    except OverflowError:
        failure = errno.EFAULT
    response = struct.pack("QqiI", ticket, 0, -failure, GO_AHEAD if name in REGROUPING else 0)
    try:
        kernel.call("ioctl", listener, SEND, ctypes.create_string_buffer(response))
    except OSError:
        return
