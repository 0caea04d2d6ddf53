"""Makes up for what a cell lacks, so that ordinary code runs unchanged. No guard rests on any of this."""

from __future__ import annotations

import errno
import os
import sys

from . import OwnImports, interruptions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from typing import Any, Callable


def adapt(job: dict[str, Any]) -> None:
    interruptions.finish_writes()
    if job["facilities"].get("supervisor"):
        interruptions.repeat_supervised_calls()
    for name in ("rename", "replace"):
        setattr(os, name, Rename(getattr(os, name)))
        os.supports_dir_fd.add(getattr(os, name))
    if "multiprocessing" in sys.modules:
        adapt_multiprocessing(job)
    else:
        sys.meta_path.insert(0, MultiprocessingWatcher(job))


class Rename:
    """An overlay cannot rename a folder that was there before, and scratch space is another mount."""

    def __init__(self, original: Callable[..., None]) -> None:
        self.original = original
        self.__name__ = original.__name__

    def __call__(self, src: Any, dst: Any, **folders: int | None) -> None:
        try:
            return self.original(src, dst, **folders)
        except OSError as error:
            if error.errno != errno.EXDEV or any(fd is not None for fd in folders.values()):
                raise
        with OwnImports():
            from .move import move

        return move(os.fsdecode(src), os.fsdecode(dst), self.original)


class MultiprocessingWatcher:
    """Adapts `multiprocessing` as it is imported, so that no other call pays for it."""

    def __init__(self, job: dict[str, Any]) -> None:
        self.job = job

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name != "multiprocessing":
            return None
        from importlib.machinery import PathFinder

        spec: Any = PathFinder.find_spec(name)
        if spec is not None and spec.submodule_search_locations:
            execute = spec.loader.exec_module
            spec.loader.exec_module = lambda module: (execute(module), adapt_multiprocessing(self.job))  # pyright: ignore
        return spec


def adapt_multiprocessing(job: dict[str, Any]) -> None:
    with OwnImports():
        from . import workers

        workers.adapt(job)
