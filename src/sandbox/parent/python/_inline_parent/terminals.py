"""Opens the far end of a tool's own pseudo-terminal. Landlock cannot grant that without granting the host's too."""

from __future__ import annotations

import errno
import os

from . import kernel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .listening import Request

ALLOWED_FLAGS = os.O_ACCMODE | os.O_NONBLOCK


def open_peer(request: Request) -> None:
    flags = request.read_int(2)
    index = read_index(request)
    far = os.open(b"/dev/pts/%d" % index, flags & ALLOWED_FLAGS | os.O_NOCTTY)
    try:
        # While the far end is open its index is not given out again, so a near end that has it now is of this pair.
        if read_index(request) != index:
            raise OSError(errno.EIO, "")
    except OSError:
        os.close(far)
        raise
    request.succeed(request.hand_over(far, flags))


def read_index(request: Request) -> int:
    """Only a near end shows an index, and that is one of /dev/pts only if the end came from /dev/ptmx."""
    fd = os.open("/dev/ptmx", os.O_PATH)
    try:
        (mount,) = kernel.read_fields(f"/proc/self/fdinfo/{fd}", b"mnt_id")
    finally:
        os.close(fd)
    theirs, index = kernel.read_fields(f"/proc/{request.pid}/fdinfo/{request.read_int(0)}", b"mnt_id", b"tty-index")
    if theirs != mount or not index:
        raise OSError(errno.EIO, "")
    return int(index)
