"""The tool's `host`."""

from __future__ import annotations

import os
import sys

from . import channel, exchange, values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, Callable

# The flags of a coroutine's code and of an asynchronous generator's.
CAN_AWAIT = 0x80 | 0x200


class HostError(RuntimeError):
    """A host function threw."""


HostError.__module__ = "builtins"


class Host:
    """One attribute for each of the host's functions."""

    Error = HostError

    def __init__(self, names: list[str]) -> None:
        self._inline_names = names
        self.aio = AsyncHost(names)

    def __dir__(self) -> list[str]:
        return self._inline_names

    def __getattr__(self, name: str) -> Callable[..., Any]:
        check_name(self, name)

        def function(*args: object, **named: object) -> Any:
            return call(name, args, named, function, sys._getframe().f_back)

        function.__name__ = name
        return function


class AsyncHost:
    """`host.aio`: the same functions, as coroutine functions."""

    def __init__(self, names: list[str]) -> None:
        self._inline_names = names

    def __dir__(self) -> list[str]:
        return self._inline_names

    def __getattr__(self, name: str) -> Callable[..., Any]:
        check_name(self, name)

        async def function(*args: object, **named: object) -> Any:
            return await call_async(name, args, named)

        function.__name__, function.__qualname__ = name, f"host.aio.{name}"
        return function

    def __call__(self, /, *args: object, **named: object) -> Any:
        """For a function of the host's that has this very name."""
        if "aio" not in self._inline_names:
            raise TypeError("host.aio is no function. Write host.aio.NAME(...) for a call that can be gathered.")
        return call("aio", args, named, self, sys._getframe().f_back)


def check_name(host: object, name: str) -> None:
    # A copy that is being made has no names yet.
    names = vars(host).get("_inline_names", [])
    if name not in names:
        raise AttributeError(f'The host has no function "{name}". It has: {", ".join(names) or "none"}.')


def call(name: str, args: tuple[object, ...], named: dict[str, object], callee: object, by: FrameType | None) -> Any:
    """Gives the value, or a coroutine if the caller is about to await what it gets."""
    if by and by.f_code.co_flags & CAN_AWAIT:
        from .awaited import is_awaited

        if is_awaited(by, callee, bool(args and not named)):
            return call_async(name, args, named)
    return unpack(exchange.current.ask(pack(name, args, named)).reply)


async def call_async(name: str, args: tuple[object, ...], named: dict[str, object]) -> Any:
    from .event_loop import ask

    return unpack((await ask(pack(name, args, named))).reply)


def pack(name: str, args: tuple[object, ...], named: dict[str, object]) -> str:
    if os.getpid() != channel.main_process:
        raise HostError("Only the tool's main process can call the host.")
    paths: list[str] = []
    try:
        arguments = values.encode((*args, named) if named else args, "arguments", paths)
    except values.Unusable as error:
        raise HostError(f"Cannot call host.{name}: {error}") from None
    return '"name":%s,"args":%s,"bytes":[%s]' % (values.quote(name), arguments, ",".join(paths))


def unpack(reply: Any) -> Any:
    if "error" in reply:
        raise HostError(reply["error"])
    for path in reply["bytes"]:
        holder, key = reply, "value"
        for step in path:
            holder, key = holder[key], step
        holder[key] = values.load_base64().a2b_base64(holder[key])
    return reply["value"]
