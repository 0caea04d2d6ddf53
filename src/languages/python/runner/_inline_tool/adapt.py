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
    when_imported("multiprocessing", lambda _: adapt_multiprocessing(job))


def when_imported(name: str, change: Callable[[Any], object]) -> None:
    if name in sys.modules:
        change(sys.modules[name])
    else:
        sys.meta_path.insert(0, ImportWatcher(name, change))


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


class ImportWatcher:
    """Changes a module as it is imported, so that no other call pays for it."""

    def __init__(self, name: str, change: Callable[[Any], object]) -> None:
        self.name, self.change = name, change

    def find_spec(self, name: str, path: Any = None, *_: object) -> ModuleSpec | None:
        if name != self.name:
            return None
        from importlib.machinery import PathFinder

        spec: Any = PathFinder.find_spec(name, path)
        # A lone file with a package's name is the tool's own.
        if spec is not None and (path or spec.submodule_search_locations):
            execute = spec.loader.exec_module
            spec.loader.exec_module = lambda module: (execute(module), self.change(module))  # pyright: ignore
        return spec


def adapt_multiprocessing(job: dict[str, Any]) -> None:
    with OwnImports():
        from . import workers

        workers.adapt(job)
