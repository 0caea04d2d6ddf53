"""Keeps a signal from costing a tool its output or a call, where plain Python outside a cell would lose neither."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

SUPERVISED = (
    "chmod",
    "fchmod",
    "utime",
    "truncate",
    "rename",
    "replace",
    "link",
    "kill",
    "killpg",
    "setsid",
    "setpgid",
)


def finish_writes() -> None:
    """A cell's output is unbuffered, and unbuffered Python drops the rest of a write that a signal cut short."""
    for stream in (sys.stdout, sys.stderr):
        raw: Any = getattr(stream, "buffer", None)
        if raw is not None:
            raw.write = make_whole(raw.write)


def make_whole(write: Callable[[Any], int | None]) -> Callable[[Any], int | None]:
    def write_all(data: Any) -> int | None:
        done = write(data)
        while done and done < memoryview(data).nbytes:
            more = write(memoryview(data).cast("B")[done:])
            if not more:
                break
            done += more
        return done

    return write_all


def repeat_supervised_calls() -> None:
    """A signal can interrupt a call that waits for the supervisor, and Python's handlers have none restarted."""
    abilities = (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks)
    for name in SUPERVISED:
        original = getattr(os, name)
        setattr(os, name, Repeated(original))
        for functions in abilities:
            if original in functions:
                functions.add(getattr(os, name))


class Repeated:
    """No function, since that would become a method of a class that keeps it, as a built-in does not."""

    def __init__(self, original: Callable[..., Any]) -> None:
        self.__wrapped__ = original
        self.__name__ = self.__qualname__ = original.__name__
        self.__doc__ = original.__doc__

    def __call__(self, *args: Any, **options: Any) -> Any:
        while True:
            try:
                return self.__wrapped__(*args, **options)
            except InterruptedError as error:
                # A handler's own exception has passed through the handler's frame.
                if error.__traceback__ is None or error.__traceback__.tb_next is not None:
                    raise
