"""Renames a folder that an overlay cannot: one that was there before. No guard rests on this."""

from __future__ import annotations

import errno
import os
import stat

from . import files, kernel


def rename(caller: files.Caller, name: str | None, args: list[int]) -> bool:
    """Returns whether it has made the call. Any call but a folder's, and any doubt, is left to the kernel."""
    if name == "rename":
        args = [files.AT_FDCWD, args[0], files.AT_FDCWD, args[1], 0]
    flags = args[4] if name == "renameat2" else 0
    try:
        source = caller.open_parent(args[0], args[1])
        if not is_folder(*source) or flags & files.RENAME_WHITEOUT:
            return False
        target = caller.open_parent(args[2], args[3])
    except OSError:
        return False
    try:
        kernel.call("syscall", kernel.RENAMEAT2, *source, *target, flags)
    except OSError as error:
        if error.errno != errno.EXDEV or os.fstat(source[0]).st_dev != os.fstat(target[0]).st_dev:
            raise
        try:
            rebuild(source[0], source[1].rstrip(b"/"))
        except RecursionError:
            raise error from None
        kernel.call("syscall", kernel.RENAMEAT2, *source, *target, flags)
    return True


def rebuild(parent: int, name: bytes) -> None:
    """Puts in a folder's place a new one with the same contents. If that fails, the old one has them again."""
    before = os.stat(name, dir_fd=parent, follow_symlinks=False)
    spare = b".move-" + os.urandom(6).hex().encode()
    os.mkdir(spare, 0o700, dir_fd=parent)
    fds: list[int] = []
    try:
        for each in (name, spare):
            fds.append(os.open(each, os.O_PATH | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=parent))
        old, new = map(files.name_handle, fds)
        os.chmod(old, before.st_mode | 0o700)
        try:
            move_contents(*fds)
            os.rename(spare, name, src_dir_fd=parent, dst_dir_fd=parent)
        except BaseException:
            move_contents(*reversed(fds))
            os.chmod(old, before.st_mode)
            os.rmdir(spare, dir_fd=parent)
            raise
        os.chmod(new, before.st_mode)
        os.utime(new, ns=(before.st_atime_ns, before.st_mtime_ns))
    finally:
        for fd in fds:
            os.close(fd)


def move_contents(source: int, target: int) -> None:
    for name in os.listdir(files.name_handle(source)):
        before = os.stat(name, dir_fd=source, follow_symlinks=False)
        # A folder that changes its parent must be writable.
        is_locked = stat.S_ISDIR(before.st_mode) and not before.st_mode & 0o200
        if is_locked:
            set_mode(source, name, before.st_mode | 0o200)
        try:
            os.rename(name, name, src_dir_fd=source, dst_dir_fd=target)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            rebuild(source, name)
            os.rename(name, name, src_dir_fd=source, dst_dir_fd=target)
        if is_locked:
            set_mode(target, name, before.st_mode)


def set_mode(parent: int, name: bytes, mode: int) -> None:
    fd = os.open(name, os.O_PATH | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=parent)
    try:
        os.chmod(files.name_handle(fd), mode)
    finally:
        os.close(fd)


def is_folder(parent: int, name: bytes) -> bool:
    return stat.S_ISDIR(os.stat(name.rstrip(b"/"), dir_fd=parent, follow_symlinks=False).st_mode)
