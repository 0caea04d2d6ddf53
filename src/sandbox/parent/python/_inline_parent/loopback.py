"""Lets a cell that shares the host's network, and was granted none, listen on loopback and connect to itself.

The supervisor makes each TCP socket, tied to the loopback device, which takes a capability to undo. So whatever the
tool binds, nothing reaches it from another machine. The tool's own `connect` never goes ahead: the supervisor connects
a socket of its own, and puts that in the place of the tool's.
"""

from __future__ import annotations

import _socket
import errno
import os
import select
import stat

from . import files, kernel, relay

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .listening import Request

INET, INET6, UNIX = _socket.AF_INET, _socket.AF_INET6, _socket.AF_UNIX
HERE, MAPPED = b"\x7f\0\0\1", bytes(10) + b"\xff\xff"
# Not the rest of 127/8, where Docker redirects one address to its resolver.
OWN_ADDRESSES = {HERE, bytes(4), bytes(15) + b"\1", bytes(16), MAPPED + HERE, MAPPED + bytes(4)}
LISTENING = b"0A"
MAX_REMEMBERED = 1 << 14
HANDSHAKE_MS = 20


class Loopback:
    def __init__(self, is_kernel_judge: bool, doorway: int | None) -> None:
        """`is_kernel_judge`: Landlock refuses every TCP connection of the tool's own, and governs Unix sockets.

        `doorway` is the port of this cell's proxy on 127.0.0.1, which the host holds for as long as the cell lives.
        """
        self.is_kernel_judge, self.doorway = is_kernel_judge, doorway
        self.made: dict[int, int] = {}

    def make_socket(self, request: Request) -> None:
        family, kind = request.read_int(0), request.read_int(1)
        fd = open_tied(family)
        os.set_blocking(fd, not kind & os.O_NONBLOCK)
        if len(self.made) >= MAX_REMEMBERED:
            kept = {*list(self.made)[MAX_REMEMBERED // 2 :], *(inode for _, inode in list_listeners())}
            self.made = {inode: each for inode, each in self.made.items() if inode in kept}
        self.made[os.fstat(fd).st_ino] = family
        request.succeed(request.hand_over(fd, kind))

    def connect(self, request: Request, caller: files.Caller) -> None:
        family, address = relay.read_address(request, caller)
        if family == UNIX and self.is_kernel_judge:
            return request.go_ahead()
        number = request.read_int(0)
        theirs = os.stat(f"/proc/{request.pid}/fd/{number}")
        flags = int(kernel.read_fields(f"/proc/{request.pid}/fdinfo/{number}", b"flags")[0], 8)
        if not stat.S_ISSOCK(theirs.st_mode):
            raise OSError(errno.ENOTSOCK, "")
        path = relay.open_own_socket(caller, address) if family == UNIX else None
        if path is None:
            self.check_address(family, address)
            if self.made.get(theirs.st_ino) != family:
                raise OSError(errno.EINVAL if theirs.st_ino in self.made else errno.EISCONN, "")

        def finish() -> None:
            may_wait = not flags & os.O_NONBLOCK
            fd = self.dial(family, address, may_wait) if path is None else dial_file(path, may_wait)
            os.set_blocking(fd, may_wait)
            request.hand_over(fd, flags, number)
            request.succeed()

        return finish() if flags & os.O_NONBLOCK else request.attempt_aside(finish)

    def dial(self, family: int, address: bytes, may_wait: bool) -> int:
        """No handshake is left under way: by the time it was repeated, the port could be another program's."""
        handle = _socket.socket(fileno=open_tied(family))
        try:
            handle.setblocking(False)
            try:
                kernel.call("connect", handle.fileno(), address, len(address))
            except BlockingIOError:
                poll = select.poll()
                poll.register(handle, select.POLLOUT)
                if not poll.poll(None if may_wait else HANDSHAKE_MS):
                    raise OSError(errno.EAGAIN, "") from None
            failure = handle.getsockopt(_socket.SOL_SOCKET, _socket.SO_ERROR)
            if failure:
                raise OSError(failure, "")
            # A listener that took one connection and closed is gone by now, and is no stranger.
            self.check_address(family, address, may_be_gone=True)
            return handle.detach()
        finally:
            handle.close()

    def check_address(self, family: int, address: bytes, may_be_gone: bool = False) -> None:
        """Raises unless all that listens on the port is the cell's own, or it is the doorway."""
        if {INET: address[4:8], INET6: address[8:24]}.get(family) not in OWN_ADDRESSES:
            raise OSError(errno.ENETUNREACH, "")
        port = int.from_bytes(address[2:4], "big")
        if port == self.doorway and family == INET and address[4:8] == HERE:
            return
        inodes = [inode for each, inode in list_listeners() if each == port]
        if not (inodes or may_be_gone) or not all(inode in self.made for inode in inodes):
            raise OSError(errno.ECONNREFUSED, "")


def open_tied(family: int) -> int:
    handle = _socket.socket(family, _socket.SOCK_STREAM)
    try:
        handle.setsockopt(_socket.SOL_SOCKET, _socket.SO_BINDTODEVICE, b"lo")
        return handle.detach()
    finally:
        handle.close()


def dial_file(path: int, may_wait: bool) -> int:
    try:
        handle = _socket.socket(UNIX, _socket.SOCK_STREAM)
        try:
            handle.setblocking(may_wait)
            handle.connect(files.name_handle(path))
            return handle.detach()
        finally:
            handle.close()
    finally:
        os.close(path)


def list_listeners() -> list[tuple[int, int]]:
    """The port and the inode of each. The kernel lists them before all other sockets."""
    found = []
    for table in ("/proc/net/tcp", "/proc/net/tcp6"):
        if not os.path.exists(table):
            continue
        with open(table, "rb") as file:
            file.readline()
            for fields in map(bytes.split, file):
                if fields[3] != LISTENING:
                    break
                found.append((int(fields[1].rpartition(b":")[2], 16), int(fields[9])))
    return found
