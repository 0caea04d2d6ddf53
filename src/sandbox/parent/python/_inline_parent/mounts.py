"""Builds a cell's file system from the host's plan, in a mount namespace of its own."""

from __future__ import annotations

import os
import stat
import struct
import sys

from . import kernel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

OLD_ROOT = "/.host"
NEW_MOUNTS, DETACH = 0x20000, 2
NO_SUID, NO_DEVICES, NO_EXEC, BIND, RECURSIVE, PRIVATE = 2, 4, 8, 1 << 12, 1 << 14, 1 << 18
SET_ATTRIBUTES, READ_ONLY, AT_FDCWD, AT_RECURSIVE = 442, 1, -100, 0x8000
NAMES = sys.getfilesystemencoding(), "surrogateescape"
DEVICES = ("null", "zero", "full", "random", "urandom", "tty")
DEVICE_LINKS = {
    "fd": "/proc/self/fd",
    "stdin": "/proc/self/fd/0",
    "stdout": "/proc/self/fd/1",
    "stderr": "/proc/self/fd/2",
    "ptmx": "pts/ptmx",
}


def enter_empty_root() -> None:
    """The host's files move to OLD_ROOT, so no link among them can lead a later step back out."""
    kernel.call("unshare", NEW_MOUNTS)
    mount("none", "/", None, RECURSIVE | PRIVATE)
    # Any folder will do, since the pivot uncovers it again.
    mount("tmpfs", "/proc", b"tmpfs", NO_SUID | NO_DEVICES, "mode=755")
    os.mkdir("/proc" + OLD_ROOT)
    kernel.call("syscall", kernel.PIVOT_ROOT, b"/proc", os.fsencode("/proc" + OLD_ROOT))
    os.chdir("/")


def furnish(plan: list[dict[str, Any]]) -> None:
    umask = os.umask(0o022)
    os.mkdir("/proc")
    mount("proc", "/proc", b"proc", READ_ONLY | NO_SUID | NO_DEVICES | NO_EXEC)
    provide_devices()
    for step in plan:
        kind, at = step["kind"], step["at"]
        if kind == "link":
            make_link(step["target"], at)
        elif kind == "empty":
            make_folders(at)
            mount("tmpfs", at, b"tmpfs", NO_SUID | NO_DEVICES, "mode=755")
        elif kind == "overlay":
            lay_overlay(step)
        else:
            try:
                bind(step["source"], at, NO_SUID | NO_DEVICES | (0 if kind == "write" else READ_ONLY))
            except FileNotFoundError:
                if not step.get("isOptional"):
                    raise
    leave_old_root()
    for at in ("/", *(step["at"] for step in plan if step["kind"] == "empty")):
        restrict(at, READ_ONLY, 0)
    os.umask(umask)


def leave_old_root() -> None:
    kernel.call("umount2", os.fsencode(OLD_ROOT), DETACH)
    os.rmdir(OLD_ROOT)


def provide_devices() -> None:
    """On a read-only mount a device works, but root's tool cannot change its mode for the whole machine."""
    make_folders("/dev/pts")
    mount("devpts", "/dev/pts", b"devpts", NO_SUID | NO_EXEC, "newinstance,ptmxmode=0666,mode=620")
    for name in DEVICES:
        os.mknod(f"/dev/{name}")
        mount(f"{OLD_ROOT}/dev/{name}", f"/dev/{name}", None, BIND)
        restrict(f"/dev/{name}", READ_ONLY | NO_SUID, 0)
    for name, target in DEVICE_LINKS.items():
        os.symlink(target, f"/dev/{name}")


def bind(source: str, at: str, attributes: int) -> None:
    if stat.S_ISDIR(os.stat(OLD_ROOT + source).st_mode):
        make_folders(at)
    elif not os.access(at, os.F_OK):
        make_folders(at.rpartition("/")[0] or "/")
        os.mknod(at)
    mount(OLD_ROOT + source, at, None, BIND | RECURSIVE)
    restrict(at, attributes, AT_RECURSIVE)


def lay_overlay(step: dict[str, Any]) -> None:
    """Layers go by descriptor, so that no name needs escaping."""
    fds: list[int] = []

    def name(path: str) -> str:
        fds.append(os.open(OLD_ROOT + path, os.O_PATH | os.O_DIRECTORY))
        return f"/proc/self/fd/{fds[-1]}"

    options = "userxattr,lowerdir=" + ":".join(map(name, reversed(step["lowers"])))
    if "upper" in step:
        # Without `volatile`, each unmount syncs the whole disk. A commit syncs what it needs itself.
        options += f",upperdir={name(step['upper']['folder'])},workdir={name(step['upper']['work'])},volatile"
    make_folders(step["at"])
    mount("overlay", step["at"], b"overlay", NO_SUID | NO_DEVICES, options)
    for fd in fds:
        os.close(fd)


def make_link(target: str, at: str) -> None:
    try:
        os.symlink(target, at)
    except FileNotFoundError:
        make_folders(at.rpartition("/")[0])
        os.symlink(target, at)


def make_folders(path: str) -> None:
    if not os.access(path, os.F_OK):
        make_folders(path.rpartition("/")[0] or "/")
        os.mkdir(path)


def mount(source: str, at: str, kind: bytes | None, flags: int, options: str = "") -> None:
    try:
        kernel.call("mount", source.encode(*NAMES), at.encode(*NAMES), kind, flags, options.encode() or None)
    except OSError as error:
        raise OSError(error.errno, f"cannot mount {at}: {error.strerror}") from None


def restrict(at: str, attributes: int, flags: int) -> None:
    """This call only adds restrictions, where a remount would have to repeat those that the mount came with."""
    change = struct.pack("Q24x", attributes)
    kernel.call("syscall", SET_ATTRIBUTES, AT_FDCWD, at.encode(*NAMES), flags, change, len(change))
