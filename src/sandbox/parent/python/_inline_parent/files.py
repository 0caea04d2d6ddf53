"""Makes the calls on files that Landlock does not govern, or that an older Landlock would refuse outright.

The cell's own call never goes ahead: it could swap a path after the check. The supervisor opens each target, asks the
kernel where that descriptor is, and acts through it.
"""

from __future__ import annotations

import ctypes
import errno
import os
import resource
import stat

from . import kernel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

AT_FDCWD, AT_SYMLINK_NOFOLLOW, AT_SYMLINK_FOLLOW, AT_EMPTY_PATH = -100, 0x100, 0x400, 0x1000
RENAME_WHITEOUT = 4
MAX_PATH = 4096


def make_call(caller: Caller, name: str, args: list[int]) -> None:
    if name in ("rename", "link"):
        name, args = name + "at", [AT_FDCWD, args[0], AT_FDCWD, args[1], 0]
    elif name == "chmod":
        name, args = "fchmodat", [AT_FDCWD, *args]

    if name == "fchmod":
        set_mode(caller.open(args[0], None), args[1])
    elif name in ("fchmodat", "fchmodat2"):
        set_mode(caller.open(args[0], caller.read_path(args[1]), args[3] if name == "fchmodat2" else 0), args[2])
    elif name == "utimensat":
        times = caller.read_memory(args[2], 32).ljust(32, b"\xff") if args[2] else None
        target = caller.open(args[0], caller.read_path(args[1]) if args[1] else None, args[3])
        kernel.call("utimensat", AT_FDCWD, name_handle(target), times, 0)
    elif name == "truncate":
        truncate(caller.open(AT_FDCWD, caller.read_path(args[0])), ctypes.c_long(args[1]).value, caller.pid)
    elif name == "linkat":
        folder, last = caller.open_parent(args[2], args[3])
        flags = args[4] & AT_EMPTY_PATH | (0 if args[4] & AT_SYMLINK_FOLLOW else AT_SYMLINK_NOFOLLOW)
        source = caller.open(args[0], caller.read_path(args[1]), flags, refusal=errno.EXDEV)
        announce(source)
        kernel.call("linkat", AT_FDCWD, name_handle(source), folder, last, AT_SYMLINK_FOLLOW)
    elif name in ("renameat", "renameat2"):
        flags = args[4] if name == "renameat2" else 0
        if flags & RENAME_WHITEOUT:
            raise OSError(errno.EACCES, "")
        ends = (*caller.open_parent(args[0], args[1]), *caller.open_parent(args[2], args[3]))
        kernel.call("syscall", kernel.RENAMEAT2, *ends, flags)
    else:
        raise OSError(errno.ENOSYS, "")


class Caller:
    """Opens what a waiting thread of the cell has named, as that thread would, but only where the cell may write."""

    def __init__(self, pid: int, writable: list[int], confirm: Callable[[], object]) -> None:
        self.pid, self.writable, self.confirm = pid, writable, confirm
        self.opened: list[int] = []

    def __enter__(self) -> Caller:
        return self

    def __exit__(self, *_: object) -> None:
        for fd in self.opened:
            os.close(fd)

    def open(self, folder: int, path: bytes | None, flags: int = 0, refusal: int = errno.EACCES) -> int:
        folder = ctypes.c_int(folder).value
        start = b"/proc/%d/cwd" % self.pid if folder == AT_FDCWD else b"/proc/%d/fd/%d" % (self.pid, folder)
        if path is None or (not path and flags & AT_EMPTY_PATH):
            path, flags = start, 0
        elif not path:
            raise OSError(errno.ENOENT, "")
        elif path.startswith(b"/proc/self/"):
            path = b"/proc/%d/%s" % (self.pid, path[len(b"/proc/self/") :])
        fd = os.open(os.path.join(start, path), os.O_PATH | (os.O_NOFOLLOW if flags & AT_SYMLINK_NOFOLLOW else 0))
        self.opened.append(fd)
        self.confirm()
        place = os.readlink(name_handle(fd)) + b"/"
        if not any(place.startswith(os.readlink(name_handle(root)) + b"/") for root in self.writable):
            raise OSError(refusal, "")
        return fd

    def open_parent(self, folder: int, address: int) -> tuple[int, bytes]:
        """Returns the folder that holds a path, and the last name, in which the kernel follows no link."""
        path = self.read_path(address)
        cut = path.rstrip(b"/").rfind(b"/") + 1
        if path and not path.strip(b"/"):
            raise OSError(errno.EBUSY, "")
        return self.open(folder, path[:cut] or b"."), path[cut:]

    def read_path(self, address: int) -> bytes:
        path, end, _ = self.read_memory(address, MAX_PATH).partition(b"\0")
        if not end:
            raise OSError(errno.ENAMETOOLONG, "")
        return path

    def read_memory(self, address: int, size: int) -> bytes:
        fd = os.open(f"/proc/{self.pid}/mem", os.O_RDONLY)
        try:
            return os.pread(fd, size, address)
        finally:
            os.close(fd)


def set_mode(target: int, mode: int) -> None:
    if stat.S_ISLNK(os.fstat(target).st_mode):
        raise OSError(errno.EOPNOTSUPP, "")
    os.chmod(name_handle(target), mode & 0o7777)


def announce(target: int) -> None:
    """Raises an event in the file's folder. A new link raises none there, and nor does a write through that link."""
    mode = os.fstat(target).st_mode
    if stat.S_ISREG(mode):
        os.chmod(name_handle(target), mode & 0o7777)


def truncate(target: int, length: int, pid: int) -> None:
    most = resource.prlimit(pid, resource.RLIMIT_FSIZE)[0]
    if most != resource.RLIM_INFINITY and length > max(most, os.fstat(target).st_size):
        raise OSError(errno.EFBIG, "")
    # The supervisor must wait neither on a FIFO nor on a lease that the tool holds.
    fd = os.open(name_handle(target), os.O_WRONLY | os.O_NONBLOCK)
    try:
        os.ftruncate(fd, length)
    finally:
        os.close(fd)


def name_handle(fd: int) -> bytes:
    return b"/proc/self/fd/%d" % fd
