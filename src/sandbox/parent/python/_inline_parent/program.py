"""Starts the parent again from a read-only mount of its own program.

A fork keeps the parent's /proc/self/exe. If that led to the host's mount, a tool could change its mode and times.
"""

from __future__ import annotations

import _socket
import os
import struct
import sys

from . import mounts, namespaces


def start_again_read_only(command: list[str]) -> None:
    """The mount lies at the program's own path, in a namespace that holds nothing else and that this never joins."""
    path = os.readlink("/proc/self/exe")
    ours, theirs = _socket.socketpair()
    helper = namespaces.fork_into(namespaces.NEW_USER)
    if helper == 0:
        try:
            namespaces.settle_in(namespaces.NEW_USER)
            mounts.enter_empty_root()
            mounts.bind(path, path, mounts.READ_ONLY)
            fds = os.open(path, os.O_PATH), os.open(f"{mounts.OLD_ROOT}/proc/self/ns/mnt", os.O_RDONLY)
            mounts.leave_old_root()
            theirs.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, struct.pack("ii", *fds))])
        finally:
            os._exit(0)
    theirs.close()
    # The second descriptor stays open, since the program would lose its path with the namespace.
    program, _ = struct.unpack("ii", ours.recvmsg(1, _socket.CMSG_SPACE(8))[1][0][2])
    os.waitpid(helper, 0)
    os.set_inheritable(program, False)
    os.execve(program, [*command, *sys.argv, "again"], os.environ)
