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
    near, flags = f"/proc/{request.pid}/fdinfo/{request.read_int(0)}", request.read_int(2)
    # Only the near end shows an index.
    index = kernel.read_field(near, b"tty-index")
    if not index:
        raise OSError(errno.EIO, "")
    far = os.open(b"/dev/pts/%d" % int(index), flags & ALLOWED_FLAGS | os.O_NOCTTY)
    try:
        # While the far end is open its index is not given out again, so a near end that has it now is of this pair.
        if kernel.read_field(near, b"tty-index") != index:
            raise OSError(errno.EIO, "")
    except OSError:
        os.close(far)
        raise
    request.succeed(request.hand_over(far, flags))
