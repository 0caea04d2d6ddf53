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


def decode(data: bytes) -> Any:
    return scan(data.decode(), 0)[0]


def send(line: str) -> None:
    """A forked child that runs to the end of the tool has nothing to report."""
    data = memoryview(line.encode("utf-8", "backslashreplace") + b"\n")
    if os.getpid() == main_process:
        with lock:
            while data:
                data = data[os.write(REPORTS_FD, data) :]


def receive() -> Any:
    chunks = [b""]
    while not chunks[-1].endswith(b"\n"):
        chunks.append(os.read(ORDERS_FD, 1 << 16))
        if not chunks[-1]:
            os._exit(1)  # The host is gone.
    return decode(b"".join(chunks))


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
    if os.getpid() != main_process:
        raise HostError("Only the tool's main process can call the host.")
    try:
        line = '{"type":"call","id":0,"name":%s,"args":%s}' % (values.quote(name), values.encode(args, "arguments"))
    except values.Unusable as error:
        raise HostError(f"Cannot call host.{name}: {error}") from None
    with lock:
        send(line)
        reply = receive()
    if "error" in reply:
        raise HostError(reply["error"])
    return reply["value"]
