"""Hears of a cell's supervised calls as their tracer, where it cannot have a seccomp listener.

A process tree can have only one, which WSL 2 takes for its mirrored networking. Tracing is the second choice, since a
traced process is woken by signals that it ignores, so that its waits end early and its writes fall short.
"""

from __future__ import annotations

import ctypes
import os
import struct

from . import kernel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

POKE_USER, CONTINUE, SET_REGISTERS, SEIZE, LISTEN, GET_CALL = 6, 7, 0x4205, 0x4206, 0x4208, 0x420E
# Follow fork, vfork and clone; stop for seccomp; kill every process of the cell if this one dies.
OPTIONS = 0x2 | 0x4 | 0x8 | 0x80 | 0x100000
SECCOMP_EVENT, STOP_EVENT, SIGTRAP = 7, 128, 5
X86_RESULT, X86_CALL = 10 * 8, 15 * 8
ARM_REGISTERS, ARM_CALL = 1, 0x404
X86_64 = 0xC000003E


def attach(pid: int) -> bool:
    """Fails where the host is traced itself, or where Yama or a container's profile forbids it."""
    try:
        kernel.call("ptrace", SEIZE, pid, 0, OPTIONS)
    except OSError:
        return False
    return True


def resume(pid: int, status: int, answer: Callable[[int, int, list[int]], int | None]) -> None:
    """Sets a stopped thread going as if nobody had watched it. A call that cannot be answered ends the cell."""
    event, signal = status >> 16, os.WSTOPSIG(status)
    try:
        if event == SECCOMP_EVENT:
            call = ctypes.create_string_buffer(88)
            kernel.call("ptrace", GET_CALL, pid, len(call), call)
            architecture, number, *args = struct.unpack_from("4xI16xQ6Q", call.raw)
            failure = answer(pid, number, args)
            if failure is not None:
                skip_call(pid, architecture, -failure)
        is_stopped_by_tool = event == STOP_EVENT and signal != SIGTRAP
        kernel.call("ptrace", LISTEN if is_stopped_by_tool else CONTINUE, pid, 0, 0 if event else signal)
    except ProcessLookupError:
        return  # It was killed meanwhile.


def skip_call(pid: int, architecture: int, result: int) -> None:
    if architecture == X86_64:
        kernel.call("ptrace", POKE_USER, pid, X86_CALL, -1)
        kernel.call("ptrace", POKE_USER, pid, X86_RESULT, result)
        return
    # A short write changes only the first registers, and arm64 returns a result in the very first.
    for kind, value in ((ARM_CALL, ctypes.c_int(-1)), (ARM_REGISTERS, ctypes.c_long(result))):
        vector = ctypes.create_string_buffer(struct.pack("PN", ctypes.addressof(value), ctypes.sizeof(value)))
        kernel.call("ptrace", SET_REGISTERS, pid, kind, vector)
