"""Matches the host's answers to the calls that wait for them.

No thread of ours reads the channel, since a session makes no checkpoint beside one. Whoever waits takes a turn at
reading, and hands out what comes for the others.
"""

from __future__ import annotations

import _thread
import os

from . import channel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

# Well below the point at which the host takes calls for a flood.
MAX_OPEN_CALLS, MAX_OPEN_BYTES = 32, 128 << 20
ENDED = "The call ended before the host answered."


class Call:
    def __init__(self, fields: str, wake: Callable[[], object]) -> None:
        # A copy that is brought back would count as its original did.
        self.number = int.from_bytes(os.urandom(6), "big")
        self.line = '{"type":"call","id":%d,%s}' % (self.number, fields)
        # UTF-8 takes up to four bytes for a character.
        self.size = len(self.line) * (1 if self.line.isascii() else 4)
        self.wake = wake
        self.reply: dict[str, Any] | None = None

    def settle(self, reply: dict[str, Any]) -> None:
        self.reply = reply
        self.wake()


class Exchange:
    """Serves one job, so that nothing which an interruption left half done reaches the next."""

    def __init__(self) -> None:
        self.queued: dict[int, Call] = {}
        # One that nobody waits for any more stays until its answer comes, since the host still counts it.
        self.open: dict[int, Call] = {}
        self.blocked: list[Call] = []
        self.reading = _thread.RLock()
        self.is_closed = False

    def start(self, call: Call) -> None:
        with channel.lock:
            if self.is_closed:
                call.settle({"error": "The host can be called only while a call runs."})
            else:
                self.queued[call.number] = call
                self.send_queued()

    def abandon(self, call: Call) -> None:
        with channel.lock:
            self.queued.pop(call.number, None)

    def ask(self, fields: str) -> Call:
        """Blocks this thread until the call has its reply."""
        bell = _thread.allocate_lock()

        def ring() -> None:
            with channel.lock:
                if bell.locked():
                    bell.release()

        call = Call(fields, ring)
        try:
            self.blocked.append(call)
            self.start(call)
            while call.reply is None:
                if not self.read_while(lambda: call.reply is None):
                    bell.acquire()
        finally:
            self.blocked.remove(call)
            self.abandon(call)
            self.pass_turn()
        return call

    def read_while(self, is_due: Callable[[], object]) -> bool:
        """Returns False if another thread is reading. Otherwise `pass_turn` has to follow."""
        if not self.reading.acquire(False):
            return False
        try:
            while is_due():
                self.read()
        finally:
            self.reading.release()
        return True

    def pass_turn(self) -> None:
        for call in self.blocked[:1]:
            call.wake()

    def close(self) -> None:
        """Threads get the answers that are under way. After that nobody else reads, as the next line may be a job."""
        self.fail(self.queued, ENDED)
        with self.reading:
            while any(call.reply is None and call.number in self.open for call in self.blocked[:]):
                self.read()
            self.fail(self.open, ENDED)

    def read(self) -> None:
        for order in channel.read_orders():
            with channel.lock:
                if "stop" in order:
                    self.fail(self.queued, "The call was stopped.")
                    self.fail(self.open, "The call was stopped.")
                elif call := self.open.pop(order.get("id"), None):
                    call.settle(order)
                    self.send_queued()

    def send_queued(self) -> None:
        while self.queued and len(self.open) < MAX_OPEN_CALLS:
            if sum(call.size for call in self.open.values()) > MAX_OPEN_BYTES:
                return
            call = self.queued.pop(next(iter(self.queued)))
            self.open[call.number] = call
            channel.send(call.line)
            call.line = ""

    def fail(self, calls: dict[int, Call], message: str) -> None:
        with channel.lock:
            self.is_closed = True
            while calls:
                calls.popitem()[1].settle({"error": message})


current = Exchange()
