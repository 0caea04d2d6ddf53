"""Forks into new namespaces."""

from __future__ import annotations

import _signal  # pyright: ignore[reportMissingImports]
import _socket
import ctypes
import os
import struct

from . import kernel

NEW_USER, NEW_NETWORK = 0x10000000, 0x40000000
SET_INTERFACE_FLAGS, UP = 0x8914, 1
# Inside, both are nobody's until they are mapped.
USER, GROUP = os.geteuid(), os.getegid()
# It keeps the interpreter's lock through the call.
clone = ctypes.PyDLL(None, use_errno=True).syscall


def fork_into(flags: int) -> int:
    """libc cannot fork into a PID namespace. Going round it is safe with one thread, and no tool runs in this fork."""
    if not flags:
        return os.fork()
    pid: int = clone(*map(ctypes.c_long, (kernel.CLONE, flags | _signal.SIGCHLD, 0, 0, 0, 0)))
    if pid < 0:
        raise OSError(ctypes.get_errno(), f"no namespace can be made: {os.strerror(ctypes.get_errno())}")
    return pid


def settle_in(flags: int) -> None:
    if flags & NEW_USER:
        kernel.write_file("/proc/self/setgroups", b"deny")
        kernel.write_file("/proc/self/uid_map", b"%d %d 1" % (USER, USER))
        kernel.write_file("/proc/self/gid_map", b"%d %d 1" % (GROUP, GROUP))
    if flags & NEW_NETWORK:
        handle = _socket.socket(_socket.AF_INET, _socket.SOCK_DGRAM)
        kernel.call("ioctl", handle.fileno(), SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
        handle.close()
