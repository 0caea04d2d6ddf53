"""Puts the calling process under Landlock and seccomp, for good."""

from __future__ import annotations

import ctypes
import errno
import os
import stat
import struct

from . import kernel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
EXECUTE, WRITE_FILE, READ_FILE, READ_DIR = 1, 1 << 1, 1 << 2, 1 << 3
MAKE_CHAR, MAKE_BLOCK, TRUNCATE, IOCTL_DEV, RESOLVE_UNIX = 1 << 6, 1 << 11, 1 << 14, 1 << 15, 1 << 16
FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE | IOCTL_DEV
# How many file rights each version of the ABI knows.
RIGHTS_SINCE = {1: 13, 2: 14, 3: 15, 5: 16, 9: 17}
SCOPES_SINCE, ABSTRACT_SOCKETS_AND_SIGNALS = 6, 0b11
CONNECT_TCP = 1 << 1
SET_MODE_FILTER, NEW_LISTENER, WAIT_KILLABLE = 1, 1 << 3, 1 << 5


def read_abi() -> int:
    """0 where there is no Landlock."""
    try:
        return kernel.call("syscall", CREATE_RULESET, None, 0, 1)
    except OSError:
        return 0


def restrict_files(rules: dict[str, Any]) -> None:
    abi = rules["abi"]
    handled = (1 << max(count for since, count in RIGHTS_SINCE.items() if since <= abi)) - 1
    network = CONNECT_TCP if rules["closesTcp"] else 0
    attributes = struct.pack("QQQ", handled, network, ABSTRACT_SOCKETS_AND_SIGNALS if abi >= SCOPES_SINCE else 0)
    ruleset = kernel.call("syscall", CREATE_RULESET, attributes, len(attributes), 0)

    def allow(paths: list[str], rights: int) -> None:
        for path in paths:
            try:
                fd = os.open(path, os.O_PATH)
            except OSError:
                continue  # What cannot be reached stays closed.
            mode = os.fstat(fd).st_mode
            if not stat.S_ISSOCK(mode):
                granted = rights & handled & (-1 if stat.S_ISDIR(mode) else FILE_RIGHTS)
                kernel.call("syscall", ADD_RULE, ruleset, 1, struct.pack("=Qi", granted, fd), 0)
            # /proc/self stays open: a rule lasts only while the kernel keeps that inode, which it may otherwise drop.
            if path == "/proc/self":
                os.set_inheritable(fd, True)
            else:
                os.close(fd)

    allow(rules["read"], EXECUTE | READ_FILE | READ_DIR)
    allow(rules["write"], ~(MAKE_CHAR | MAKE_BLOCK | RESOLVE_UNIX))
    if handled & RESOLVE_UNIX:
        allow(rules["connect"], RESOLVE_UNIX)
    allow(rules["devices"], READ_FILE | WRITE_FILE | TRUNCATE | IOCTL_DEV)
    # /dev/stdin leads to the file behind the descriptor.
    allow(["/proc/self/fd/0"], READ_FILE)
    kernel.call("syscall", RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def restrict_calls_with_listener(seccomp: int, code: str) -> int | None:
    """Returns the descriptor on which the supervisor hears of its calls, or None if there is a listener already."""
    # From Linux 5.19, no signal interrupts a call that the supervisor has begun on.
    for flags in (NEW_LISTENER | WAIT_KILLABLE, NEW_LISTENER):
        try:
            return restrict_calls(seccomp, code, flags)
        except OSError as error:
            if error.errno not in (errno.EINVAL, errno.EBUSY):
                raise
    return None


def restrict_calls(seccomp: int, code: str, flags: int) -> int:
    """`code` is the filter, in hexadecimal."""
    program = bytes.fromhex(code)
    header = struct.pack("H6x", len(program) // 8) + bytes(ctypes.c_char_p(program))
    return kernel.call("syscall", seccomp, SET_MODE_FILTER, flags, header)
