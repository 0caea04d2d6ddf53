"""The system calls that Python has no function for."""

from __future__ import annotations

import ctypes
import os
import struct

SET_PARENT_DEATH_SIGNAL = 1
SET_CHILD_SUBREAPER = 36
SET_NO_NEW_PRIVILEGES = 38
CAPABILITY_VERSION = 0x20080522

libc = ctypes.CDLL(None, use_errno=True)


def call(function: str, *args: int | bytes | ctypes.Array[ctypes.c_char] | None) -> int:
    result: int = getattr(libc, function)(*(ctypes.c_long(arg) if isinstance(arg, int) else arg for arg in args))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def prctl(option: int, value: int) -> None:
    call("prctl", option, value, 0, 0, 0)


def drop_privileges() -> None:
    """With no new privileges, not even root gets its capabilities back from exec."""
    prctl(SET_NO_NEW_PRIVILEGES, 1)
    call("capset", ctypes.create_string_buffer(struct.pack("Ii", CAPABILITY_VERSION, 0)), bytes(24))
