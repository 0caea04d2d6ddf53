"""Lines of JSON to and from the host."""

from __future__ import annotations

import _json
import _thread
import os

from . import values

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
is_in_job = True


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
    """In a session, an interrupted call leaves the host's answer unread, or the rest of it."""
    while True:
        while b"\n" not in unread[-1]:
            unread.append(os.read(ORDERS_FD, 1 << 16))
            if not unread[-1]:
                os._exit(1)  # The host is gone.
        line, _, rest = b"".join(unread).partition(b"\n")
        unread[:] = [rest]
        try:
            order = decode(line)
        except (StopIteration, ValueError, SystemError):
            continue
        if type(order) is dict and is_awaited(order):
            return order


def end_job() -> None:
    """From here on the host answers nothing, and the next line may be a job."""
    global is_in_job
    with lock:
        is_in_job = False


def discard_orders() -> None:
    """They were meant for an interpreter that has died."""
    os.set_blocking(ORDERS_FD, False)
    try:
        while os.read(ORDERS_FD, 1 << 16):
            pass
    except BlockingIOError:
        unread[:] = [b""]
    os.set_blocking(ORDERS_FD, True)


class HostError(RuntimeError):
    """A host function threw."""


HostError.__module__ = "builtins"


class Host:
    """The tool's `host`: one attribute for each of the host's functions."""

    Error = HostError

    def __init__(self, names: list[str]) -> None:
        self.__names = names

    def __dir__(self) -> list[str]:
        return self.__names

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_Host") or name not in self.__names:
            known = ", ".join(vars(self).get("_Host__names", [])) or "none"
            raise AttributeError(f'The host has no function "{name}". It has: {known}.')
        return lambda *args: call(name, args)


def call(name: str, args: tuple[object, ...]) -> Any:
    global is_in_job
    if os.getpid() != main_process:
        raise HostError("Only the tool's main process can call the host.")
    # A copy that is brought back would count as its original did.
    number = int.from_bytes(os.urandom(6), "big")
    try:
        arguments = values.encode(args, "arguments")
    except values.Unusable as error:
        raise HostError(f"Cannot call host.{name}: {error}") from None
    with lock:
        if not is_in_job:
            raise HostError("The host can be called only while a call runs.")
        send('{"type":"call","id":%d,"name":%s,"args":%s}' % (number, values.quote(name), arguments))
        reply = receive(lambda order: order.get("id") == number or "stop" in order)
        if "stop" in reply:
            is_in_job = False
            raise HostError("The call was stopped.")
    if "error" in reply:
        raise HostError(reply["error"])
    return reply["value"]
