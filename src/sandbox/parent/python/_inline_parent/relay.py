"""Makes a tool's `connect` for it, on its own socket, where Landlock cannot keep it from the host's Unix sockets.

seccomp cannot read an address, and the tool could change one after a check. The supervisor works on its own copy.
"""

from __future__ import annotations

import _socket
import errno
import os
import sys

from . import files, kernel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

    from .listening import Request

OPEN_PROCESS, TAKE_FD = 434, 438
MAX_ADDRESS = 128


def is_possible() -> bool:
    """Docker's default profile refuses it."""
    try:
        os.close(take_descriptor(os.getpid(), 2))
    except OSError:
        return False
    return True


def connect(request: Request, caller: files.Caller, owns_network: bool, admit_thread: Callable[[], None]) -> None:
    family, address = read_address(request, caller)
    (process,) = kernel.read_fields(f"/proc/{request.pid}/status", b"Tgid")
    fds = [take_descriptor(int(process), request.read_int(0))]

    def close() -> None:
        while fds:
            os.close(fds.pop())

    def finish() -> None:
        try:
            kernel.call("connect", fds[0], address, len(address))
        finally:
            close()
        request.succeed()

    try:
        request.confirm()
        # An abstract name belongs to a network namespace.
        if family == _socket.AF_UNIX and not (owns_network and address[2:3] == b"\0"):
            fds.append(open_own_socket(caller, address))
            address = address[:2] + files.name_handle(fds[1]) + b"\0"
        if os.get_blocking(fds[0]):
            admit_thread()
            request.attempt_aside(finish)
        else:
            finish()
    except OSError:
        close()
        raise


def read_address(request: Request, caller: files.Caller) -> tuple[int, bytes]:
    size = request.read_int(2)
    if not 2 <= size <= MAX_ADDRESS:
        raise OSError(errno.EINVAL, "")
    address = caller.read_memory(request.args[1], size)
    return int.from_bytes(address[:2], sys.byteorder), address


def open_own_socket(caller: files.Caller, address: bytes) -> int:
    """A socket's file is the cell's own if it lies where the cell may write: no stage starts with one that works."""
    path = address[2:].partition(b"\0")[0]
    if not path:
        raise OSError(errno.EPERM, "")
    fd = caller.open(files.AT_FDCWD, path)
    # A host's folder may be mounted below a writable one.
    if os.fstatvfs(fd).f_flag & os.ST_RDONLY:
        raise OSError(errno.EACCES, "")
    return os.dup(fd)


def take_descriptor(pid: int, fd: int) -> int:
    process = kernel.call("syscall", OPEN_PROCESS, pid, 0)
    try:
        return kernel.call("syscall", TAKE_FD, process, fd, 0)
    finally:
        os.close(process)
