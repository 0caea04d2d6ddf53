"""Ends the process. Python's own shutdown takes a large share of a warm call, and is skipped if it has no work."""

from __future__ import annotations

import _io
import atexit
import gc
import os
import resource
import sys

from . import channel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, NoReturn

# Python code says with a finalizer that it needs the shutdown. Compiled code need not say so, and these are known to
# hold nothing but memory and descriptors.
HARMLESS = {
    *"numpy pandas numexpr bottleneck array binascii cmath fcntl grp math mmap pyexpat resource select".split(),
    *"termios unicodedata zlib _asyncio _bisect _blake2 _bz2 _contextvars _csv _ctypes _datetime _decimal".split(),
    *"_elementtree _hashlib _heapq _json _lzma _md5 _opcode _pickle _posixsubprocess _queue _random _sha1".split(),
    *"_sha2 _sha256 _sha3 _sha512 _socket _ssl _statistics _struct _typing _uuid _zoneinfo".split(),
    *"atexit builtins errno gc itertools marshal posix pwd sys time _abc _ast _codecs _collections _functools".split(),
    *"_imp _io _locale _operator _signal _sre _stat _string _sysconfig _thread _tokenize _types _warnings".split(),
    *"_weakref _hmac _zstd".split(),
}

# A parent's fork has C's `exit` at hand, which writes out what a library has buffered. Any other process skips the
# shutdown only if it has imported nothing.
leave: Callable[[int], object] | None = None
known_modules: set[str] | None = None


class Witness:
    """One is made before the tool runs. If the search misses it, the tool has frozen objects, its own too."""


def note_loaded(has_preloads: bool) -> None:
    """Judges what was loaded before the tool, so that no call has to."""
    global known_modules
    if not has_preloads or all(map(is_harmless, list(sys.modules))):
        known_modules = set(sys.modules)


def end_process(status: int) -> NoReturn:
    is_done = False
    try:
        if "threading" in sys.modules:
            attempt(sys.modules["threading"], "_shutdown")
        attempt(atexit, "_run_exitfuncs")
        if flush_files() and known_modules is not None:
            is_done = all(map(is_harmless, sys.modules.keys() - known_modules - {"__tool__"}))
        peak = read_status(b"VmHWM")
        # Linux counts in KiB. Where there is no /proc, the unit is another.
        most = peak and max(peak, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss << 10)
        channel.send('{"type":"usage","peakBytes":%d,"cpuMs":%.3f,"residentBytes":%d}' % (peak, read_cpu_ms(), most))
    finally:
        if is_done:
            (leave or os._exit)(status)
        sys.exit(status)


def is_harmless(name: str) -> bool:
    if leave is None:
        return False
    module = sys.modules[name]
    # A lazy module would load at a touch.
    file = vars(module).get("__file__") if type(module) is type(sys) else None
    is_compiled = name in sys.builtin_module_names or str(file).endswith(".so")
    return not is_compiled or name.partition(".")[0] in HARMLESS


def flush_files() -> bool:
    """Python's shutdown would pass over a write that fails. Returns whether nothing else has a finalizer."""
    objects = gc.get_objects()
    present = set(map(type, objects))
    kinds = {kind for kind in present if hasattr(kind, "__del__")}
    files = (each for each in objects if type(each) in kinds and issubclass(type(each), _io._IOBase))  # pyright: ignore
    for file in (*files, sys.stdout, sys.stderr):
        attempt(file, "flush")
    return Witness in present and all(kind.__module__ == "_io" for kind in kinds)


def attempt(subject: Any, method: str) -> None:
    try:
        getattr(subject, method)()
    except OSError as error:
        # Data that could not be written must not pass for a success.
        if method == "flush" and error.errno in (27, 28, 122):
            from .failure import report

            report(error)
    except Exception:
        return


def read_cpu_ms() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return 1000 * sum(usage.ru_utime + usage.ru_stime for usage in usages)


def read_status(field: bytes) -> int:
    """A size from the process's status, in bytes; 0 where there is no /proc."""
    try:
        with open("/proc/self/status", "rb", buffering=0) as file:
            return int(file.read(4096).split(field + b":")[1].split(None, 1)[0]) << 10
    except (OSError, IndexError):
        return 0
