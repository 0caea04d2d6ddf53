"""The system calls that Python has no function for."""

from __future__ import annotations

import ctypes
import os
import struct

SET_PARENT_DEATH_SIGNAL = 1
SET_CHILD_SUBREAPER = 36
SET_NO_NEW_PRIVILEGES = 38
CAPABILITY_VERSION = 0x20080522
# Not every libc has a function for these.
CLONE, PIVOT_ROOT, RENAMEAT2 = {"x86_64": (56, 155, 316), "aarch64": (220, 41, 276)}[os.uname().machine]

libc = ctypes.CDLL(None, use_errno=True)
# A lookup in each fork would be thrown away with it.
for name in ("capset", "ioctl", "mount", "prctl", "syscall", "umount2", "unshare"):
    getattr(libc, name)
Capabilities = ctypes.c_char * 8


def call(function: str, *args: int | bytes | ctypes.Array[ctypes.c_char] | None) -> int:
    result: int = getattr(libc, function)(*[ctypes.c_long(arg) if type(arg) is int else arg for arg in args])
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def prctl(option: int, value: int) -> None:
    call("prctl", option, value, 0, 0, 0)


def drop_privileges(kept: int = 0) -> None:
    """With no new privileges, not even root gets its capabilities back from exec."""
    prctl(SET_NO_NEW_PRIVILEGES, 1)
    header = Capabilities.from_buffer_copy(struct.pack("Ii", CAPABILITY_VERSION, 0))
    call("capset", header, struct.pack("II16x", kept, kept))


def write_file(path: str, data: bytes) -> None:
    fd = os.open(path, os.O_WRONLY)
    try:
        os.write(fd, data)
    finally:
        os.close(fd)


def read_fields(path: str, *names: bytes) -> list[bytes]:
    """The value after each `name:` in one reading of a file such as /proc/PID/status; empty if there is none."""
    with open(path, "rb") as file:
        text = b"\n" + file.read()
    return [text.partition(b"\n" + name + b":")[2].partition(b"\n")[0].strip() for name in names]
