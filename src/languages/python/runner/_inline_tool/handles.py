"""Keeps a session's open files in step with its calls. No guard rests on any of this."""

from __future__ import annotations

import _io
import _weakref
import builtins
import fcntl
import io
import os
import stat
import sys

from . import channel, finish, interruptions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Descriptors are given out from the lowest free one, so the search for them ends at a gap this wide.
GAP = 64

writers: dict[int, Any] = {}
streams = {"stdout": sys.stdout, "stderr": sys.stderr}
displaced: list[object] = []
spares = {fd: fcntl.fcntl(fd, fcntl.F_DUPFD_CLOEXEC, 200) for fd in (1, 2)}


def install() -> None:
    builtins.open = io.open = Open()  # pyright: ignore


class Open:
    """Notes the files that are opened for writing. A function would become a method of any class that keeps it."""

    __module__, __name__, __qualname__ = "io", "open", "open"
    __wrapped__ = _io.open

    def __call__(self, *args: Any, **options: Any) -> Any:
        file = _io.open(*args, **options)
        if file.writable():
            key = id(file)
            writers[key] = _weakref.ref(file, lambda _: writers.pop(key, None))
        return file

    def __reduce__(self) -> str:
        return "open"


def flush() -> None:
    """What a call has written belongs to that call, and not to the one in which a buffer happens to fill.

    A call that replaced or closed stdout does not silence the next.
    """
    for file in (*(each() for each in list(writers.values())), sys.stdout, sys.stderr):
        finish.attempt(file, "flush")
    for fd, name in enumerate(streams, 1):
        try:
            restore_stream(fd, name)
        except OSError:
            continue  # The tool has closed our spare too.


def restore_stream(fd: int, name: str) -> None:
    own, used = streams[name], getattr(sys, name, None)
    # Letting go of another stream on the same descriptor would close ours.
    if used is not own and find_descriptor(used) == fd:
        displaced.append(used)
    files = (each() for each in list(writers.values()))
    if any(find_descriptor(file) == fd and file.name != fd for file in files):
        fd = spares[fd]  # The tool has closed it, and a file of its own has the number now.
    else:
        os.dup2(spares[fd], fd)
    if find_descriptor(own) != fd:
        raw = _io.FileIO(fd, "w", closefd=False)
        raw.write = interruptions.make_whole(raw.write)  # pyright: ignore
        own = streams[name] = _io.TextIOWrapper(raw, "utf-8", own.errors, write_through=True)
        setattr(sys, f"__{name}__", own)
    setattr(sys, name, own)


def find_descriptor(stream: Any) -> int | None:
    try:
        return stream.fileno()
    except Exception:
        return None


def renew(stdin_file: str) -> None:
    """Gives a call its own stdin. A file that was cut back under its writer goes on at its end, and gets no hole."""
    fd = os.open(stdin_file, os.O_RDONLY)
    if fd:
        os.dup2(fd, 0)
        os.close(fd)
    sys.stdin = sys.__stdin__ = _io.open(0, encoding="utf-8", errors="surrogateescape", newline="\n", closefd=False)  # pyright: ignore
    for file in (each() for each in list(writers.values())):
        try:
            if file.tell() > os.fstat(file.fileno()).st_size:
                file.seek(0, os.SEEK_END)
        except (AttributeError, OSError, ValueError):
            continue


def note_offsets() -> dict[int, int | None]:
    """The tool's descriptors, each with its offset if it is a file's."""
    offsets: dict[int, int | None] = {}
    fd = last = channel.REPORTS_FD
    while (fd := fd + 1) < last + GAP:
        try:
            mode = os.fstat(fd).st_mode
            last = fd
            if not stat.S_ISDIR(mode) and fd not in spares.values():
                offsets[fd] = os.lseek(fd, 0, os.SEEK_CUR) if stat.S_ISREG(mode) else None
        except OSError:
            continue
    return offsets


def let_go(offsets: dict[int, int | None]) -> None:
    """In a sleeping fork, which must keep no pipe, port or lock from closing. It opens each file anew."""
    for fd, offset in offsets.items():
        try:
            flags = fcntl.fcntl(fd, fcntl.F_GETFL) & (os.O_ACCMODE | os.O_APPEND)
            own = os.open(os.devnull, os.O_RDONLY) if offset is None else os.open(f"/proc/self/fd/{fd}", flags)
        except OSError:
            continue
        os.lseek(own, offset or 0, os.SEEK_SET)
        os.dup2(own, fd, os.get_inheritable(fd))
        os.close(own)
