"""Changes modes and times for a cell. Landlock does not govern those calls, so seccomp sends them here.

The cell's own call never goes ahead: it could swap the path after the check. The supervisor opens the target, asks the
kernel where that descriptor is, and changes the file through it.
"""

from __future__ import annotations

import ctypes
import errno
import os
import stat

import kernel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

AT_FDCWD, AT_SYMLINK_NOFOLLOW, AT_EMPTY_PATH = -100, 0x100, 0x1000
LONGEST_PATH = 4096


def change_for(pid: int, name: str, args: list[int], writable: list[bytes], confirm: Callable[[], object]) -> None:
    """`confirm` raises if the caller has gone, and its id could by now be another process's."""
    folder, path, flags, change = decode(pid, name, args)
    target = open_target(pid, folder, path, flags)
    try:
        confirm()
        apply(target, change, writable)
    finally:
        os.close(target)


def decode(pid: int, name: str, args: list[int]) -> tuple[int, bytes | None, int, int | bytes | None]:
    """Returns a descriptor, a path from it, flags, and either a mode or the times (None for now)."""
    if name == "chmod":
        return AT_FDCWD, read_path(pid, args[0]), 0, args[1] & 0o7777
    folder = ctypes.c_int(args[0]).value
    if name == "fchmod":
        return folder, None, 0, args[1] & 0o7777
    if name == "utimensat":
        times = read_memory(pid, args[2], 32).ljust(32, b"\xff") if args[2] else None
        return folder, read_path(pid, args[1]) if args[1] else None, args[3], times
    return folder, read_path(pid, args[1]), args[3] if name == "fchmodat2" else 0, args[2] & 0o7777


def open_target(pid: int, folder: int, path: bytes | None, flags: int) -> int:
    start = b"/proc/%d/cwd" % pid if folder == AT_FDCWD else b"/proc/%d/fd/%d" % (pid, folder)
    if path is None or (not path and flags & AT_EMPTY_PATH):
        return os.open(start, os.O_PATH)
    if not path:
        raise OSError(errno.ENOENT, "")
    if path.startswith(b"/proc/self/"):
        path = b"/proc/%d/%s" % (pid, path[len(b"/proc/self/") :])
    return os.open(os.path.join(start, path), os.O_PATH | (os.O_NOFOLLOW if flags & AT_SYMLINK_NOFOLLOW else 0))


def apply(target: int, change: int | bytes | None, writable: list[bytes]) -> None:
    handle = b"/proc/self/fd/%d" % target
    place = os.readlink(handle) + b"/"
    if not any(place.startswith(root + b"/") for root in writable):
        raise OSError(errno.EACCES, "")
    if not isinstance(change, int):
        kernel.call("utimensat", AT_FDCWD, handle, change, 0)
    elif stat.S_ISLNK(os.fstat(target).st_mode):
        raise OSError(errno.EOPNOTSUPP, "")
    else:
        os.chmod(handle, change)


def read_path(pid: int, address: int) -> bytes:
    path, end, _ = read_memory(pid, address, LONGEST_PATH).partition(b"\0")
    if not end:
        raise OSError(errno.ENAMETOOLONG, "")
    return path


def read_memory(pid: int, address: int, size: int) -> bytes:
    fd = os.open(f"/proc/{pid}/mem", os.O_RDONLY)
    try:
        return os.pread(fd, size, address)
    finally:
        os.close(fd)
