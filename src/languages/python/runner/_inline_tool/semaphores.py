"""Keeps the semaphores and shared memory of `multiprocessing` in $TMPDIR, where /dev/shm is out of reach.

It imports nothing of the runner, since `sitecustomize.py` loads it too.
"""

from __future__ import annotations

import _multiprocessing  # pyright: ignore[reportMissingImports]
import _posixshmem  # pyright: ignore[reportMissingImports]
import ctypes
import mmap
import multiprocessing.heap
import os
import tempfile
from typing import Any

native: Any = _multiprocessing
shared: Any = _posixshmem
NativeLock: Any = native.SemLock
SEMAPHORE_BYTES = 256
libc = ctypes.CDLL(None, use_errno=True)
libc.mmap.restype = ctypes.c_ssize_t
libc.mmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_long]


def install() -> bool:
    """Returns False if there is no need to."""
    if has_semaphores():
        return False
    native.SemLock = FileLock
    native.sem_unlink = lambda name: os.unlink(locate("sem", name))
    shared.shm_open = lambda name, flags, mode=0o777: os.open(locate("shm", name), flags, mode)
    shared.shm_unlink = lambda name: os.unlink(locate("shm", name))
    arena: Any = multiprocessing.heap.Arena
    arena._dir_candidates = []
    return True


def has_semaphores() -> bool:
    try:
        NativeLock(1, 1, 1, f"/{os.urandom(8).hex()}", True)
    except OSError:
        return False
    return True


class FileLock:
    """An unnamed semaphore in a mapped file. The file's path is the handle that goes to a spawned worker.

    It holds a native lock, since a subclass of that crashes Python 3.9.
    """

    SEM_VALUE_MAX = NativeLock.SEM_VALUE_MAX
    handle = ""
    name: str | None = None
    lock: Any = None

    def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
        path = locate("sem", name)
        address = map_file(path, os.O_CREAT | os.O_EXCL)
        if unlink:
            os.unlink(path)
        if libc.sem_init(ctypes.c_void_p(address), 1, value):
            raise ValueError("invalid value")
        return cls.wrap(path, address, kind, maxvalue, None if unlink else name)

    @classmethod
    def _rebuild(cls, path: str, kind: int, most: int, name: str | None) -> Any:
        return cls.wrap(path, map_file(path, 0), kind, most, name)

    @classmethod
    def wrap(cls, path: str, address: int, kind: int, most: int, name: str | None) -> Any:
        self = object.__new__(cls)
        self.handle, self.name, self.lock = path, name, NativeLock._rebuild(address, kind, most, None)
        return self

    def __getattr__(self, name: str) -> Any:
        return getattr(self.lock, name)


def locate(kind: str, name: str) -> str:
    return os.path.join(tempfile.gettempdir(), f"{kind}.{name.lstrip('/')}")


def map_file(path: str, flags: int) -> int:
    """Not by the `mmap` module, which would hold a descriptor for each semaphore."""
    fd = os.open(path, os.O_RDWR | flags, 0o600)
    try:
        os.ftruncate(fd, SEMAPHORE_BYTES)
        address = libc.mmap(None, SEMAPHORE_BYTES, mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_SHARED, fd, 0)
    finally:
        os.close(fd)
    if address == -1:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return address
