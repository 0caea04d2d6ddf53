"""Lines of JSON to and from the host."""

from __future__ import annotations

import _json
import _thread
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

ORDERS_FD, REPORTS_FD = 3, 4


class Decoding:
    strict = True
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


scan: Any = _json.make_scanner(Decoding)  # pyright: ignore[reportArgumentType]
main_process = os.getpid()
lock = _thread.RLock()
unread = [b""]


def decode(data: bytes) -> Any:
    return scan(data.decode(), 0)[0]


def send(line: str) -> None:
    """A forked child that runs to the end of the tool has nothing to report."""
    data = memoryview(line.encode("utf-8", "backslashreplace") + b"\n")
    if os.getpid() == main_process:
        with lock:
            while data:
                data = data[os.write(REPORTS_FD, data) :]


def receive(is_awaited: Callable[[Any], bool] = bool) -> Any:
    """In a session, answers that were meant for the last job may come first. The host repeats what may follow."""
    while True:
        for order in read_orders():
            if is_awaited(order):
                return order


def read_orders() -> list[Any]:
    """Reads once, and gives the orders that are now whole. An interrupted read may have cost a line its start."""
    chunk = os.read(ORDERS_FD, 1 << 16)
    if not chunk:
        os._exit(1)  # The host is gone.
    unread.append(chunk)
    if b"\n" not in chunk:
        return []
    *lines, rest = b"".join(unread).split(b"\n")
    unread[:] = [rest]
    orders: list[Any] = []
    for line in lines:
        try:
            orders.append(decode(line))
        except (StopIteration, ValueError, SystemError):
            continue
    return [order for order in orders if type(order) is dict]


def discard_orders() -> None:
    """They were meant for an interpreter that has died."""
    os.set_blocking(ORDERS_FD, False)
    try:
        while os.read(ORDERS_FD, 1 << 16):
            pass
    except BlockingIOError:
        unread[:] = [b""]
    os.set_blocking(ORDERS_FD, True)
