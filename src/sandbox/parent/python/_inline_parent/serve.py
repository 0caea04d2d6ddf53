"""The parent's loop.

"fork FLAGS" is answered with the id of a new supervisor, in the namespaces that those flags of `clone` name, and with
its descriptors of five pipes, which the host opens through /proc. "reap ID" frees that id: until then, the host can
signal it with no fear of hitting another process.
"""

from __future__ import annotations

import _json
import _signal  # pyright: ignore[reportMissingImports]
import gc
import os
import select

from . import cell, confine, kernel, namespaces, relay

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

HOST_FD = 3
REAP_SECONDS = 0.02


def load_while_host_lives(load: Callable[[], dict[str, list[str]]]) -> dict[str, list[str]]:
    """Nobody reads the host's descriptor until a preload returns, and that may be never."""
    kernel.prctl(kernel.SET_PARENT_DEATH_SIGNAL, _signal.SIGKILL)
    hang_up = select.poll()
    hang_up.register(HOST_FD, select.POLLHUP)
    if hang_up.poll(0):
        os._exit(0)
    facts = load()
    kernel.prctl(kernel.SET_PARENT_DEATH_SIGNAL, 0)
    return facts


def fork_cells(facts: dict[str, list[str]], decode: Callable[[str], Any]) -> dict[str, Any]:
    """Returns only in a tool's confined process, with its orders."""
    quote = _json.encode_basestring_ascii
    lists = "".join(f',"{name}":[{",".join(map(quote, items))}]' for name, items in facts.items())
    answer(f'{{"abi":{confine.read_abi()},"canRelay":{str(relay.is_possible()).lower()}{lists}}}')
    # The collector would write to every object, and so copy every page.
    gc.freeze()
    children: set[int] = set()
    released: set[int] = set()
    rest = b""
    while chunk := read_requests(released):
        *lines, rest = (rest + chunk).split(b"\n")
        for verb, number in map(bytes.split, lines):
            if verb == b"reap":
                children.remove(int(number))
                released.add(int(number))
                continue
            fds: list[int] = []
            try:
                while len(fds) < 10:
                    fds += os.pipe()
                pid = namespaces.fork_into(int(number))
            except OSError as error:
                answer(f'{{"errno":{error.errno},"problem":{quote(str(error.strerror))}}}')
            else:
                if pid == 0:
                    return cell.start(fds, HOST_FD, int(number), decode)
                children.add(pid)
                answer(f'{{"pid":{pid},"fds":{fds[::2]}}}')
            for fd in fds:
                os.close(fd)
    # The host is gone or done, and each supervisor has heard so too.
    for pid in children | released:
        os.waitpid(pid, 0)
    os._exit(0)


def read_requests(released: set[int]) -> bytes:
    """Reaps meanwhile. Namespaces take a while to go, and no fork should wait for that."""
    while released:
        released -= {pid for pid in released if os.waitpid(pid, os.WNOHANG)[0]}
        if released and select.select([HOST_FD], [], [], REAP_SECONDS)[0]:
            break
    try:
        return os.read(HOST_FD, 4096)
    except ConnectionError:
        return b""


def answer(line: str) -> None:
    data = line.encode() + b"\n"
    try:
        while data:
            data = data[os.write(HOST_FD, data) :]
    except ConnectionError:
        return
