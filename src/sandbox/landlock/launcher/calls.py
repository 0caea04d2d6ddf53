"""Decides the calls that a cell's seccomp filter leaves to the supervisor."""

from __future__ import annotations

import ctypes
import errno

import files
import processes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

# Always let through, until the cell is ending. From then on no process can leave the group that is about to be killed.
REGROUPING = ("setsid", "setpgid")
# The argument that names whom a call signals. It is in a register, so the cell cannot change it after the check.
RECEIVERS = {"kill": 0, "tkill": 0, "tgkill": 0, "rt_sigqueueinfo": 0, "rt_tgsigqueueinfo": 0, "fcntl": 2}


def answer(
    pid: int,
    number: int,
    args: list[int],
    numbers: dict[str, int],
    writable: list[int],
    confirm: Callable[[], object] = lambda: None,
) -> int | None:
    """Returns None to let the call go ahead, 0 if it has been made on the cell's behalf, and otherwise its errno.

    `confirm` raises if the caller has gone, and its id could by now be another process's.
    """
    # The kernel reads only the low half of a call's number. A tool's own filter can send any call here.
    name = next((name for name, each in numbers.items() if each == ctypes.c_int(number).value), None)
    try:
        if name is None:
            return errno.ENOSYS
        if name in RECEIVERS:
            processes.check_receiver(ctypes.c_int(args[RECEIVERS[name]]).value)
        elif name not in REGROUPING:
            with files.Caller(pid, writable, confirm) as caller:
                files.make_call(caller, name, args)
            return 0
    except OSError as error:
        return error.errno or errno.EPERM
    except OverflowError:
        return errno.EFAULT
    return None
