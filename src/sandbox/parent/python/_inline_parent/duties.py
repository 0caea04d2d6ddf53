"""Decides the calls that a cell's seccomp filter leaves to the supervisor."""

from __future__ import annotations

import ctypes
import errno
import os

from . import files, folders, processes, relay, terminals
from .loopback import Loopback

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .listening import Request
    from .process_cap import ProcessCap

# Always let through, until the cell is ending. From then on no process can leave the group that is about to be killed.
REGROUPING = ("setsid", "setpgid")
# The argument that names whom a call signals. It is in a register, so the cell cannot change it after the check.
RECEIVERS = {"kill": 0, "tkill": 0, "tgkill": 0, "rt_sigqueueinfo": 0, "rt_tgsigqueueinfo": 0, "fcntl": 2}


class Duties:
    def __init__(self, orders: dict[str, Any], is_init: bool, cap: ProcessCap | None) -> None:
        self.is_init, self.cap = is_init, cap
        self.names = {number: name for name, number in orders["calls"].items()}
        # By descriptor, since the host may move a stage.
        self.writable = [os.open(path, os.O_PATH) for path in orders["landlock"]["write"]]
        self.owns_network = orders["ownsNetwork"]
        closes_tcp = orders["landlock"]["closesTcp"]
        self.loopback = Loopback(closes_tcp, orders.get("hostsDoorway")) if orders["sharesLoopback"] else None

    def answer(self, request: Request) -> None:
        """Answers now, or leaves that to a thread. An OSError becomes the call's own."""
        name = self.names.get(request.number)
        with files.Caller(request.pid, self.writable, request.confirm) as caller:
            if name == "socket" and self.loopback:
                self.loopback.make_socket(request)
            elif name == "connect" and self.loopback:
                self.loopback.connect(request, caller)
            elif name == "connect":
                relay.connect(request, caller, self.owns_network, self.admit_thread)
            elif name == "ioctl":
                terminals.open_peer(request)
            elif name == "clone":
                self.admit_thread()
                request.go_ahead()
            elif self.is_init:
                request.finish(folders.rename(caller, name, request.args))
            else:
                request.finish(self.make_call(caller, name, request.args))

    def answer_traced(self, pid: int, number: int, args: list[int]) -> int | None:
        """Returns None to let the call go ahead, 0 if it has been made for the cell, and otherwise its errno."""
        try:
            # A traced thread keeps its id while it is stopped.
            with files.Caller(pid, self.writable, lambda: None) as caller:
                # The kernel reads only the low half of a call's number. A tool's own filter can send any call here.
                return 0 if self.make_call(caller, self.names.get(ctypes.c_int(number).value), args) else None
        except OSError as error:
            return error.errno or errno.EPERM
        except OverflowError:
            return errno.EFAULT

    def make_call(self, caller: files.Caller, name: str | None, args: list[int]) -> bool:
        """Returns whether the call has been made. If not, it may go ahead."""
        if name in RECEIVERS:
            processes.check_receiver(ctypes.c_int(args[RECEIVERS[name]]).value)
        elif name not in REGROUPING:
            files.make_call(caller, name or "", args)
            return True
        return False

    def admit_thread(self) -> None:
        if self.cap:
            self.cap.admit_thread()
