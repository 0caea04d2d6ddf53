"""Starts a cell under Landlock and seccomp, then stays outside it as its supervisor.

The one argument names a file of orders: "kind value" entries, with NUL between them. Without it, prints the version
of Landlock's ABI.
"""

from __future__ import annotations

import _socket
import os
import sys

sys.path.append(os.path.dirname(__file__))

import confine
import kernel
import supervise

FIRST_STRAY_FD = 5


def main() -> None:
    if len(sys.argv) < 2:
        print(confine.read_abi())
        return
    for fd in map(int, os.listdir("/proc/self/fd")):
        if fd >= FIRST_STRAY_FD:
            os.closerange(fd, fd + 1)
    orders = read_orders(sys.argv[1])
    numbers = {name.decode(): int(number) for name, number in (entry.split(b"=") for entry in orders[b"call"])}
    kernel.prctl(kernel.SET_CHILD_SUBREAPER, 1)
    kernel.drop_privileges()
    writable = [os.open(path, os.O_PATH) for path in orders[b"write"]]
    ours, theirs = _socket.socketpair()
    child = os.fork()
    if child == 0:
        ours.close()
        enter(orders, numbers["seccomp"], theirs)
    theirs.close()
    wish, passed, _, _ = ours.recvmsg(16, _socket.CMSG_SPACE(4))
    listener = int.from_bytes(passed[0][2][:4], sys.byteorder) if passed else None
    if wish == b"trace":
        import tracing

        ours.send(b"traced" if tracing.attach(child) else b"refused")
    os._exit(supervise.watch(child, listener, numbers, writable))


def read_orders(path: str) -> dict[bytes, list[bytes]]:
    orders: dict[bytes, list[bytes]] = {b"env": []}
    with open(path, "rb") as file:
        for entry in file.read().split(b"\0"):
            kind, _, value = entry.partition(b" ")
            orders.setdefault(kind, []).append(value)
    return orders


def enter(orders: dict[bytes, list[bytes]], seccomp: int, supervisor: _socket.socket) -> None:
    """Confines this process and becomes the interpreter. Any failure ends it before the interpreter starts."""
    try:
        os.setsid()
        kernel.prctl(kernel.SET_PARENT_DEATH_SIGNAL, supervise.SIGKILL)
        env = {name: value for name, _, value in (entry.partition(b"=") for entry in orders[b"env"])}
        confine.restrict_files(int(orders[b"abi"][0]), orders[b"read"], orders[b"write"], orders[b"device"])
        listener = confine.restrict_calls_with_listener(seccomp, orders[b"listened"][0])
        if listener is not None:
            supervisor.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, listener.to_bytes(4, sys.byteorder))])
            os.close(listener)
        else:
            supervisor.send(b"trace")
            if supervisor.recv(16) != b"traced":
                raise RuntimeError("ptrace is refused, and another program has the one seccomp listener")
            confine.restrict_calls(seccomp, orders[b"traced"][0], 0)
            # Even an ignored signal cuts a traced process's write short, and unbuffered Python would drop the rest.
            env.pop(b"PYTHONUNBUFFERED", None)
        supervise.restore_signals()
        os.execve(orders[b"argv"][0], orders[b"argv"], env)
    except BaseException as error:
        os.write(2, f"landlock launcher: {error}\n".encode(errors="replace"))
    os._exit(126)


main()
