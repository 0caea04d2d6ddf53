"""Drives a Jupyter kernel for the benchmark. Each line is "start" or code, and is answered with its time in ms.

The time is taken here, so that the way to and from this program is not held against Jupyter.
"""

import sys
import time

from jupyter_client.manager import start_new_kernel

manager = client = None
for line in sys.stdin:
    if line == "start\n" and manager:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    start = time.perf_counter()
    if line == "start\n":
        manager, client = start_new_kernel()
    else:
        reply = client.execute_interactive(line, output_hook=lambda _: None)
        assert reply["content"]["status"] == "ok", reply
    print((time.perf_counter() - start) * 1000, flush=True)
if manager:
    manager.shutdown_kernel(now=True)
