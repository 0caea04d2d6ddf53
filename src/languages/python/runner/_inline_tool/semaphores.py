"""Keeps the semaphores and shared arrays of `multiprocessing` in $TMPDIR, where /dev/shm is out of reach."""

from __future__ import annotations

import _multiprocessing  # pyright: ignore[reportMissingImports]
import ctypes
import mmap
import multiprocessing.heap
import os
import tempfile
from typing import Any

native: Any = _multiprocessing
NativeLock: Any = native.SemLock
SEMAPHORE_BYTES = 256
mappings: dict[str, mmap.mmap] = {}


def install() -> None:
    native.SemLock = FileLock
    arena: Any = multiprocessing.heap.Arena
    arena._dir_candidates = []


class FileLock:
    """An unnamed semaphore in a mapped file. The file's path is the handle that goes to a spawned worker.

    It holds a native lock, since a subclass of that crashes Python 3.9.
    """

    SEM_VALUE_MAX = NativeLock.SEM_VALUE_MAX
    handle = ""
    lock: Any = None

    def __new__(cls, kind: int, value: int, most: int, *_: object) -> Any:
        fd, path = tempfile.mkstemp(prefix="semaphore-")
        os.ftruncate(fd, SEMAPHORE_BYTES)
        os.close(fd)
        if ctypes.CDLL(None).sem_init(ctypes.c_void_p(map_file(path)), 1, value):
            raise ValueError("invalid value")
        return cls._rebuild(path, kind, most, None)

    @classmethod
    def _rebuild(cls, path: str, kind: int, most: int, _: object) -> Any:
        self = object.__new__(cls)
        self.handle, self.lock = path, NativeLock._rebuild(map_file(path), kind, most, None)
        return self

    def __getattr__(self, name: str) -> Any:
        return getattr(self.lock, name)


def map_file(path: str) -> int:
    if path not in mappings:
        with open(path, "r+b") as file:
            mappings[path] = mmap.mmap(file.fileno(), SEMAPHORE_BYTES)
    return ctypes.addressof(ctypes.c_char.from_buffer(mappings[path]))
