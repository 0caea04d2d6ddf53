"""Runs a command as on a machine that "refuses ptrace" or "connect", "has a seccomp listener" or "has no watches"."""

import ctypes
import errno
import os
import struct
import sys

SECCOMP, PTRACE, CONNECT = {"x86_64": (317, 101, 42), "aarch64": (277, 117, 203)}[os.uname().machine]
ADD_WATCH = {"x86_64": 254, "aarch64": 27}[os.uname().machine]
NO_NEW_PRIVILEGES, SET_FILTER, NEW_LISTENER = 38, 1, 8
ALLOW, FAIL = 0x7FFF0000, 0x50000

traits, *command = sys.argv[1:]
steps = [(0x20, 0, 0, 0)]
for trait, call in {"refuses ptrace": PTRACE, "refuses connect": CONNECT}.items():
    if trait in traits:
        steps += [(0x15, 0, 1, call), (6, 0, 0, FAIL | errno.EPERM)]
if "has no watches" in traits:
    steps += [(0x15, 0, 1, ADD_WATCH), (6, 0, 0, FAIL | errno.ENOSPC)]
steps.append((6, 0, 0, ALLOW))
program = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
flags = NEW_LISTENER if "has a seccomp listener" in traits else 0

libc = ctypes.CDLL(None)
assert libc.prctl(NO_NEW_PRIVILEGES, 1, 0, 0, 0) == 0
listener = libc.syscall(SECCOMP, SET_FILTER, flags, struct.pack("HP", len(steps), ctypes.addressof(program)))
assert listener >= 0
if flags:
    os.dup2(listener, 99)  # The command holds it from here on.
os.execv(command[0], command)
