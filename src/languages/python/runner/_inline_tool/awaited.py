"""Tells `await host.f(x)` from `host.f(x)` by the caller's next instruction.

No value can be both awaitable and exactly `None`. A rewrite of the tool's source would miss the modules it imports.
"""

from __future__ import annotations

import gc
import sys

from . import import_own

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

OPCODES: dict[str, int] = import_own("opcode").opmap
# What follows an instruction as its cache, from 3.11 on.
CACHE = 0
LAZY_CALLERS = frozenset(("map", "filter", "starmap"))
JUMP_BYTES = 1 if sys.version_info < (3, 10) else 2


def is_awaited(caller: FrameType, callee: object, could_be_mapped: bool) -> bool:
    code, now = caller.f_code.co_code, caller.f_lasti
    while code[now] == CACHE:
        now -= 2
    at = now + 2
    # The first arm of a conditional expression jumps to the `await`.
    while code[at] in (CACHE, OPCODES["JUMP_FORWARD"]):
        at += 2 if code[at] == CACHE else 2 + code[at + 1] * JUMP_BYTES
    if code[at] != OPCODES["GET_AWAITABLE"]:
        return False
    # In `await g(*map(host.f, items))`, the instruction that calls `g` runs the map too. The search is slow, so it is
    # made only for code that names such a thing, or has one in a variable.
    if not could_be_mapped or code[now] != OPCODES["CALL_FUNCTION_EX"]:
        return True
    names_map = not LAZY_CALLERS.isdisjoint(caller.f_code.co_names)
    has_map = names_map or any(map(is_lazy_caller, list(caller.f_locals.values())))
    return not (has_map and any(map(is_lazy_caller, gc.get_referrers(callee))))


def is_lazy_caller(holder: object) -> bool:
    return type(holder) in (map, filter) or type(holder).__module__ == "itertools"
