"""Tells the host why a tool ended, and prints what plain Python would."""

from __future__ import annotations

import errno
import os
import sys

from . import channel, values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from traceback import TracebackException
    from types import TracebackType
    from typing import Any

OURS = os.path.dirname(os.path.dirname(__file__))
STANDARD = os.path.dirname(os.__file__)
MAX_CHARS = 20_000


def report(error: BaseException) -> int:
    """Returns the exit status."""
    if isinstance(error, values.Unusable):
        send(kind=error.kind, message=str(error))
    elif isinstance(error, SystemExit):
        if isinstance(error.code, int):
            send(kind="exit", message="", **find_cause(error.__context__))
            return error.code & 0xFF
        print_error(f"{error.code}\n")
        send(kind="exit", message=str(error.code), **find_cause(error.__context__))
    elif isinstance(error, MemoryError) and not is_raised_by_hand(error):
        send(kind="memory", message="MemoryError")
    else:
        message, text = describe(error)
        print_error(text)
        lacks_room = message == "RuntimeError: can't start new thread" and not is_raised_by_hand(error)
        kind = "threads" if lacks_room else "exception"
        send(kind=kind, message=message[:MAX_CHARS], traceback=text[-MAX_CHARS:], **find_cause(error))
    return 1


def send(**fields: object) -> None:
    channel.send(values.encode({"type": "failure", **fields}, "failure"))


def print_error(text: str) -> None:
    try:
        sys.stderr.write(text)
    except (OSError, ValueError, AttributeError):
        return  # The tool closed or replaced it.


def describe(error: BaseException) -> tuple[str, str]:
    import traceback

    summary = traceback.TracebackException.from_exception(error)
    drop_our_frames(summary, set())
    # Before the tool's first frame come ours, and asyncio's for a top-level await.
    first = next((index for index, frame in enumerate(summary.stack) if "/asyncio/" not in frame.filename), 0)
    del summary.stack[:first]
    if isinstance(error, SyntaxError) and error.lineno:
        message = f"{type(error).__name__}: {error.msg} (line {error.lineno}, column {error.offset or 1})"
    else:
        message = "".join(summary.format_exception_only()).strip()
    return message, "".join(summary.format())


def drop_our_frames(summary: TracebackException | None, seen: set[int]) -> None:
    if summary is not None and id(summary) not in seen:
        seen.add(id(summary))
        summary.stack[:] = [frame for frame in summary.stack if not frame.filename.startswith(OURS)]
        for other in (summary.__cause__, summary.__context__, *(getattr(summary, "exceptions", None) or ())):
            drop_our_frames(other, seen)


def find_cause(error: Any) -> dict[str, object]:
    """The failed system call behind an error, from which the host can tell a refusal."""
    for _ in range(20):
        if error is None:
            break
        number = getattr(error, "errno", None)
        if isinstance(error, OSError) and isinstance(number, int) and not is_raised_by_hand(error):
            paths = (
                os.fsdecode(path)
                for path in (error.filename, error.filename2)
                if isinstance(path, (str, bytes, os.PathLike))
            )  # pyright: ignore
            name = "ENOTFOUND" if type(error).__name__ == "gaierror" else errno.errorcode.get(number, "")
            on_socket = error.filename is None and is_in_socket_call(error)
            return {"errno": name, "paths": [[path, resolve(path)] for path in paths], "onSocket": on_socket}
        # SQLite hides the system's error.
        if type(error).__module__ == "sqlite3" and "readonly database" in str(error) and not is_raised_by_hand(error):
            return {"errno": "EROFS", "paths": []}
        said = getattr(error, "stderr", None)
        if isinstance(said, (str, bytes)) and said:
            return {"said": os.fsdecode(said[-2000:])}
        error = getattr(error, "__cause__", None) or (None if error.__suppress_context__ else error.__context__)
    return {}


def is_raised_by_hand(error: BaseException) -> bool:
    """Whether a `raise` in the tool or in a package made the error, so that the system never said it."""
    import opcode

    origin = find_origin(error)
    if origin is None:
        return False
    code = origin.tb_frame.f_code
    is_standard = code.co_filename.startswith((OURS, STANDARD, "<frozen")) and "-packages/" not in code.co_filename
    instruction = code.co_code[origin.tb_lasti : origin.tb_lasti + 1]
    return not is_standard and instruction == bytes([opcode.opmap["RAISE_VARARGS"]])


def is_in_socket_call(error: BaseException) -> bool:
    """An error does not name its system call, so the line that made the call has to."""
    import linecache

    origin = find_origin(error)
    line = linecache.getline(origin.tb_frame.f_code.co_filename, origin.tb_lineno or 0) if origin else ""
    return any(f".{name}(" in line for name in ("connect", "sendto", "bind"))


def find_origin(error: BaseException) -> TracebackType | None:
    origin = error.__traceback__
    while origin is not None and origin.tb_next is not None:
        origin = origin.tb_next
    return origin


def resolve(path: str) -> str:
    try:
        return os.path.realpath(path)
    except (OSError, ValueError):
        return path
