"""Gives the host a listener in a cell's own network, at which it serves its proxy."""

from __future__ import annotations

import _socket
import sys


def hand_over(channel_fd: int, port: int, cell: int) -> None:
    """Speaks as Node's `process.send` does, and closes the channel, which no tool may hold."""
    channel, door = _socket.socket(fileno=channel_fd), _socket.socket()
    try:
        channel.setblocking(True)
        door.bind(("127.0.0.1", port))
        door.listen(511)
        rights = _socket.SOL_SOCKET, _socket.SCM_RIGHTS, door.fileno().to_bytes(4, sys.byteorder)
        channel.sendmsg([b'{"cmd":"NODE_HANDLE","type":"net.Native","msg":%d}\n' % cell], [rights])
        # Node acknowledges each one. Nobody waits for that, but it must not pile up.
        channel.recv(1 << 16, _socket.MSG_DONTWAIT)
    except BlockingIOError:
        return
    finally:
        door.close()
        channel.close()
