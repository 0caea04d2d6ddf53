"""Tells the host of each test as it starts and ends, on a descriptor that the tests' own output does not use."""

from __future__ import annotations

import ipaddress
import json
import os
import socket
import sys
import traceback
from typing import Any

MAX_TEXT = 6000
MAX_CAUSES = 16
LOOKUPS = ("socket.getaddrinfo", "socket.gethostbyname")
SENDS = ("socket.connect", "socket.sendto")
SPAWNS = ("subprocess.Popen", "os.system", "os.posix_spawn")
MISTAKES = (NameError, TypeError, AttributeError, LookupError, ArithmeticError)


class Events:
    def __init__(self) -> None:
        self.fd = int(os.environ.pop("GATE_FD"))
        os.set_inheritable(self.fd, False)
        self.mark = os.environ.pop("GATE_MARK")
        self.output_fd = os.dup(2)
        # Tests replace these with mocks.
        self.write, self.encode, self.getpid = os.write, json.JSONEncoder().encode, os.getpid
        self.pid = os.getpid()
        self.count = 0
        self.network = "none"
        self.has_left_host = False
        self.has_sockets = can_make_sockets()
        sys.addaudithook(self.observe)

    def start(self, name: str, file: str, whole: bool = False) -> None:
        self.count += 1
        self.network, self.has_left_host = "none", False
        self.write(self.output_fd, f"\n{self.mark}#{self.count}\n".encode())
        self.send(event="start", name=name, file=file, whole=whole, section=self.count)

    def finish(self, name: str, file: str, outcome: str, **details: object) -> None:
        self.send(event="result", name=name, file=file, outcome=outcome, **details)

    def describe(self, error: BaseException, output: str) -> dict[str, str]:
        """A fixture's error is raised again for each test that uses it, so what was seen stays with the error."""
        # With no loopback the socket itself is refused. A test that catches that and then slips has met no more than
        # the refused connection to localhost that it would have met elsewhere.
        is_own = not self.has_left_host and isinstance(error.__context__, OSError) and stands_alone(error)
        seen = "possible" if is_own and self.network == "refused" else self.network
        network = vars(error).setdefault("__gate_network__", seen)
        message = "\n".join(f"{type(each).__name__}: {spell(each)}" for each in list_causes(error))
        return {"type": type(error).__name__, "message": clip(message), "output": clip(output), "network": network}

    def send(self, **event: object) -> None:
        if self.getpid() != self.pid:
            return
        data = f"\n{self.encode(event)}\n".encode()
        while data:
            data = data[self.write(self.fd, data) :]

    def observe(self, event: str, args: tuple[Any, ...]) -> None:
        """A mock raises no audit event, which tells a live call from an error that only looks like one."""
        if event in LOOKUPS:
            is_refused = not is_local(args[0]) and not is_address(args[0])
        elif event in SENDS:
            is_refused = isinstance(args[1], tuple) and not is_local(args[1][0])
        elif event == "socket.__new__":
            # urllib3 makes a socket as it is imported, only to learn whether IPv6 works.
            is_probe = getattr(getattr(sys._getframe(1).f_back, "f_code", None), "co_name", "") == "_has_ipv6"
            is_refused = args[1] != socket.AF_UNIX and not self.has_sockets and not is_probe
        elif event in SPAWNS:
            is_refused = False
        else:
            return
        self.has_left_host |= is_refused and event != "socket.__new__"
        seen = "refused" if is_refused else "possible"
        if self.network not in (seen, "refused"):
            self.network = seen
            self.send(event="network", network=seen)


def can_make_sockets() -> bool:
    try:
        socket.socket().close()
    except OSError:
        return False
    return True


def is_local(host: object) -> bool:
    name = host.decode("latin-1") if isinstance(host, bytes) else str(host or "")
    if is_address(name):
        return ipaddress.ip_address(name).is_loopback or ipaddress.ip_address(name).is_unspecified
    return name in ("", "localhost", socket.gethostname())


def is_address(host: object) -> bool:
    try:
        ipaddress.ip_address(str(host))
    except ValueError:
        return False
    return True


def list_causes(error: BaseException) -> list[BaseException]:
    found = [error]
    for each in found:
        for cause in (each.__cause__, None if stands_alone(each) else each.__context__):
            if cause is not None and len(found) < MAX_CAUSES and not any(cause is known for known in found):
                found.append(cause)
    return found


def stands_alone(error: BaseException) -> bool:
    """A slip or a failed check owes nothing to the error that was being handled. A plain fail() passes that one on."""
    if not isinstance(error, AssertionError):
        return isinstance(error, MISTAKES)
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)][-2:]
    return [frame.f_code.co_name for frame in frames if "__unittest" in frame.f_globals] != ["fail"]


def spell(error: BaseException) -> str:
    """What a failed subprocess said belongs to its error."""
    try:
        said = vars(error).get("stderr") or vars(error).get("output") or ""
        return f"{error} {said.decode(errors='replace') if isinstance(said, bytes) else said}".strip()
    except Exception:
        return "(its message cannot be shown)"


def clip(text: str) -> str:
    return text if len(text) <= MAX_TEXT else f"{text[: MAX_TEXT // 2]}\n…\n{text[-MAX_TEXT // 2 :]}"
