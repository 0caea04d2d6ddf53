"""Waits for the host's answer without blocking asyncio's loop."""

from __future__ import annotations

import sys

from . import channel, exchange, import_own

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

select = import_own("select")
# A loop watches the channel for as long as it has calls here.
waiting: dict[Any, set[exchange.Call]] = {}


async def ask(fields: str) -> exchange.Call:
    calls = exchange.current
    loop = find_loop()
    if loop is None:
        return calls.ask(fields)  # Another library drives this coroutine.
    answered = loop.create_future()

    def resolve() -> None:
        if not answered.done():
            answered.set_result(None)

    def wake() -> None:
        if find_loop() is loop:
            return resolve()
        try:
            loop.call_soon_threadsafe(resolve)
        except RuntimeError:
            return  # The loop is closed.

    call = exchange.Call(fields, wake)
    if loop not in waiting:
        loop.add_reader(channel.ORDERS_FD, read_what_has_come)
    others = waiting.setdefault(loop, set())
    try:
        others.add(call)
        calls.start(call)
        await answered
    finally:
        calls.abandon(call)
        others.discard(call)
        if not others:
            del waiting[loop]
            loop.remove_reader(channel.ORDERS_FD)
    return call


def find_loop() -> Any:
    events: Any = sys.modules.get("asyncio.events")
    return events and events._get_running_loop()


def read_what_has_come() -> None:
    """Another thread may have taken it since the loop looked."""
    calls = exchange.current
    poll = select.poll()
    poll.register(channel.ORDERS_FD, select.POLLIN)
    if calls.read_while(lambda: not calls.is_closed and poll.poll(0)):
        calls.pass_turn()
