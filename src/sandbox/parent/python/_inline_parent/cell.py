"""Turns a new fork into a cell: a supervisor, and below it the tool's process, confined as the host's orders say."""

from __future__ import annotations

import _signal  # pyright: ignore[reportMissingImports]
import _socket
import os
import select
import sys

from . import confine, doorway, duties, kernel, mounts, namespaces, supervise, tracing
from .process_cap import ProcessCap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

ORDERS_FD, REPORTS_FD, STATUS_FD = 3, 4, 5
# The parent's IPC channel to the host, until the reports take its number.
CHANNEL_FD = 4
# In its own user namespace: CAP_SYS_PTRACE to read the tool's calls, CAP_SYS_ADMIN to move its cap on processes. Having
# any also keeps the tool out of the supervisor's /proc folder.
SUPERVISORS_CAPABILITIES = 1 << 19 | 1 << 21


def start(fds: list[int], host: int, flags: int, decode: Callable[[str], Any]) -> dict[str, Any]:
    """Returns only in the tool's process. Any failure ends the cell before the interpreter runs."""
    supervisor, stderr, status = os.getpid(), fds[3], fds[9]
    try:
        try:
            os.setsid()
            namespaces.settle_in(flags)
        finally:
            # The host hears of a failure through the pipes, once it has opened them.
            orders = decode(read_orders(fds, host))
        if "ownDoorway" in orders:
            doorway.hand_over(CHANNEL_FD, orders["ownDoorway"], orders["id"])
        stdin = os.open(orders["stdin"], os.O_RDONLY | os.O_CREAT, 0o600)
        for place, fd in enumerate((stdin, fds[1], fds[3], fds[4], fds[7], fds[9])):
            os.dup2(fd, place)
        stderr, status = 2, STATUS_FD
        os.closerange(STATUS_FD + 1, max(map(int, os.listdir("/proc/self/fd"))) + 1)
        return divide(orders, bool(flags))
    except BaseException as error:
        try:
            os.write(stderr, f"{error}\n".encode(errors="replace"))
            if os.getpid() == supervisor:
                os.write(status, b"126 0 0\n")
        finally:
            os._exit(126)


def read_orders(fds: list[int], host: int) -> str:
    """The host writes them once it holds its ends of the pipes. Until then only `host` can tell that it has gone."""
    poll = select.poll()
    poll.register(fds[4], select.POLLIN)
    poll.register(host, 0)
    if fds[4] not in dict(poll.poll()):
        os._exit(1)
    os.close(fds[5])
    chunks = [b""]
    while not chunks[-1].endswith(b"\n"):
        chunks.append(os.read(fds[4], 1 << 16))
        if not chunks[-1]:
            os._exit(1)
    return b"".join(chunks).decode()


def divide(orders: dict[str, Any], is_init: bool) -> dict[str, Any]:
    cap = None
    if is_init:
        mounts.enter_empty_root()
        cap = ProcessCap.open(orders["maxProcesses"], mounts.OLD_ROOT)
        mounts.furnish(orders["mounts"])
    else:
        kernel.prctl(kernel.SET_CHILD_SUBREAPER, 1)
    kernel.drop_privileges(SUPERVISORS_CAPABILITIES if is_init else 0)
    # Before the fork, since the host may move the stage as soon as the tool's process is ready.
    owed = duties.Duties(orders, is_init, cap)
    ours, theirs = _socket.socketpair()
    # The host may ask for the end before the supervisor listens.
    _signal.pthread_sigmask(_signal.SIG_BLOCK, [_signal.SIGTERM])
    child = os.fork()
    if child == 0:
        ours.close()
        os.closerange(STATUS_FD, theirs.fileno())
        return enter(orders, theirs)
    try:
        theirs.close()
        listener = take_listener(ours, child, cap)
        supervise.watch(child, listener, owed, STATUS_FD)
    finally:
        os._exit(0)


def take_listener(tool: _socket.socket, child: int, cap: ProcessCap | None) -> int | None:
    wish, passed, _, _ = tool.recvmsg(16, _socket.CMSG_SPACE(4))
    if wish == b"trace":
        tool.send(b"traced" if tracing.attach(child) else b"refused")
    elif wish == b"cap":
        # Without a listener no thread could be given room.
        if cap:
            cap.impose()
        tool.send(b".")
    return int.from_bytes(passed[0][2][:4], sys.byteorder) if passed else None


def enter(orders: dict[str, Any], supervisor: _socket.socket) -> dict[str, Any]:
    """Confines this process, for good. It then becomes the orders' program, or else stays this interpreter."""
    os.setsid()
    os.umask(orders["umask"])
    kernel.drop_privileges()
    kernel.prctl(kernel.SET_PARENT_DEATH_SIGNAL, _signal.SIGKILL)
    env, seccomp, filters = orders["env"], orders["calls"]["seccomp"], orders["filters"]
    if orders["landlock"]["abi"]:
        confine.restrict_files(orders["landlock"])
    listener = confine.restrict_calls_with_listener(seccomp, filters["listened"])
    if listener is not None:
        wish = b"cap" if orders.get("maxProcesses") else b"."
        supervisor.sendmsg([wish], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, listener.to_bytes(4, sys.byteorder))])
        os.close(listener)
        if wish == b"cap" and not supervisor.recv(16):
            raise RuntimeError("the limit on processes could not be set")
    elif "hostsDoorway" in orders:
        raise RuntimeError("an allow-list under Landlock needs the one seccomp listener, which another program has")
    elif "traced" in filters:
        supervisor.send(b"trace")
        if supervisor.recv(16) != b"traced":
            raise RuntimeError("ptrace is refused, and another program has the one seccomp listener")
        confine.restrict_calls(seccomp, filters["traced"], 0)
        # Even an ignored signal cuts a traced process's write short, and unbuffered Python would drop the rest.
        env.pop("PYTHONUNBUFFERED", None)
    else:
        confine.restrict_calls(seccomp, filters["alone"], 0)
    supervisor.close()
    _signal.pthread_sigmask(_signal.SIG_UNBLOCK, [_signal.SIGTERM])
    if "argv" in orders:
        # Python ignores these two, and exec would pass that on.
        for number in (_signal.SIGPIPE, _signal.SIGXFSZ):
            _signal.signal(number, _signal.SIG_DFL)
        os.execve(orders["argv"][0], orders["argv"], env)
    return orders
