"""Runs a command as on a machine with the traits that its first argument names.

Of Docker's default profile, "is Docker" has what the backends meet: no new user namespace, and no pidfd_getfd.
"""

import ctypes
import errno
import os
import struct
import sys

SECCOMP, PTRACE, CONNECT = {"x86_64": (317, 101, 42), "aarch64": (277, 117, 203)}[os.uname().machine]
ADD_WATCH = {"x86_64": 254, "aarch64": 27}[os.uname().machine]
CLONE, UNSHARE = {"x86_64": (56, 272), "aarch64": (220, 97)}[os.uname().machine]
TAKE_FD, MOUNT_SETATTR, NEW_USER = 438, 442, 0x10000000
NO_NEW_PRIVILEGES, SET_FILTER, NEW_LISTENER = 38, 1, 8
ALLOW, FAIL = 0x7FFF0000, 0x50000

traits, *command = sys.argv[1:]
steps = [(0x20, 0, 0, 0)]
for trait, call in {"refuses ptrace": PTRACE, "refuses connect": CONNECT}.items():
    if trait in traits:
        steps += [(0x15, 0, 1, call), (6, 0, 0, FAIL | errno.EPERM)]
if "has no watches" in traits:
    steps += [(0x15, 0, 1, ADD_WATCH), (6, 0, 0, FAIL | errno.ENOSPC)]
if "lacks mount_setattr" in traits:
    steps += [(0x15, 0, 1, MOUNT_SETATTR), (6, 0, 0, FAIL | errno.ENOSYS)]
if "is Docker" in traits:
    steps += [(0x15, 4, 0, TAKE_FD), (0x15, 1, 0, CLONE), (0x15, 0, 3, UNSHARE), (0x20, 0, 0, 16)]
    steps += [(0x45, 0, 1, NEW_USER), (6, 0, 0, FAIL | errno.EPERM)]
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
