"""The parent of a host's cells. It forks one for each line on descriptor 3, and is told nothing about any of them.

The one argument is JSON: where this package's bytecode is kept, and for a parent whose forks run Python tools
themselves, what to load first.
"""

from __future__ import annotations

import _json
import os
import sys

USUAL_MODULES = set(sys.modules)


class Decoding:
    strict = True
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


scan = _json.make_scanner(Decoding)  # pyright: ignore[reportArgumentType]
settings = scan(sys.argv[1], 0)[0]
tools = settings.get("tools")
sys.path[: 0 if sys.flags.isolated else 1] = [os.path.dirname(__file__)]

# These come first, so that they load from their own bytecode.
for name in ("_socket", "ctypes", "errno", "gc", "resource", "select", "stat", "struct"):
    __import__(name)
sys.dont_write_bytecode = os.path.isdir(settings["cache"]["kept"])
sys.pycache_prefix = settings["cache"]["kept" if sys.dont_write_bytecode else "fresh"]

if tools and tools["sealsProgram"] and len(sys.argv) == 2:
    from _inline_parent import program

    program.start_again_read_only(tools["command"])

from _inline_parent import serve, warm

# A tool's own `ctypes.py` comes before the library's, as under plain `python`.
for name in set(sys.modules) - USUAL_MODULES:
    del sys.modules[name]
sys.path[0] = tools["runner"] if tools else ""
run = warm.load_runner() if tools else None
del sys.path[0]
sys.pycache_prefix, sys.dont_write_bytecode = None, True

facts = serve.load_while_host_lives(lambda: warm.load_tools_python(tools)) if tools else {}
# Only a confined process gets past this line.
orders = serve.fork_cells(facts, lambda text: scan(text, 0)[0])
if run:
    run(orders["env"], orders.get("virtualenv"))
