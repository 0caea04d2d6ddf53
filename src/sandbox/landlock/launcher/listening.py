"""Hears of a cell's supervised calls through a seccomp listener."""

from __future__ import annotations

import ctypes
import struct

import calls
import kernel

RECEIVE, SEND, IS_PENDING = 0xC0502100, 0xC0182101, 0x80082102
GO_AHEAD = 1


def answer(listener: int, numbers: dict[str, int], writable: list[int]) -> None:
    request = ctypes.create_string_buffer(80)
    try:
        kernel.call("ioctl", listener, RECEIVE, request)
    except OSError:
        return  # The caller was interrupted.
    ticket, pid, _, number, _, _, *args = struct.unpack("QIIiIQ6Q", request.raw)
    failure = calls.answer(
        pid, number, args, numbers, writable, lambda: kernel.call("ioctl", listener, IS_PENDING, request)
    )
    response = struct.pack("QqiI", ticket, 0, -(failure or 0), GO_AHEAD if failure is None else 0)
    try:
        kernel.call("ioctl", listener, SEND, ctypes.create_string_buffer(response))
    except OSError:
        return
