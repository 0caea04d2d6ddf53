"""Tells the host which files are open for writing, which takes an fcntl that Node lacks.

A question is a line of paths in hex, with spaces between. Its answer is a line with one letter for each: `w` if the
file has a writer, `n` if it has none, `?` if the kernel would not say.
"""

import contextlib
import fcntl
import os
import signal
import sys


def main() -> None:
    # The kernel's way of asking for a lease back. Ours are gone a moment later anyway.
    signal.signal(signal.SIGIO, signal.SIG_IGN)
    # An inherited descriptor would make a writer of this process.
    for fd in map(int, os.listdir("/proc/self/fd")):
        if fd > 2:
            with contextlib.suppress(OSError):
                os.close(fd)
    for line in sys.stdin:
        print("".join(ask(bytes.fromhex(word)) for word in line.split()), flush=True)


def ask(path: bytes) -> str:
    try:
        fd = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except OSError:
        return "?"
    try:
        take_lease(fd)
        return "n"
    except BlockingIOError:
        return "w"
    except OSError:
        return "?"
    finally:
        os.close(fd)


def take_lease(fd: int) -> None:
    """A read lease is refused while anyone has the file open or mapped for writing. Closing gives it back."""
    try:
        fcntl.fcntl(fd, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except PermissionError:
        if os.geteuid() != 0:
            raise
        # Root in a container mostly lacks CAP_LEASE, but may become the file's owner.
        os.seteuid(os.fstat(fd).st_uid)
        try:
            fcntl.fcntl(fd, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        finally:
            os.seteuid(0)


main()
