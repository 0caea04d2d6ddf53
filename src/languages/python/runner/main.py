"""Starts a Python cell.

The arguments are a folder with this runner's bytecode, a folder to write it to if the first is missing, and the
modules to import while waiting for the job.
"""

import os
import sys

_, cached, fresh, *preload = sys.argv
usual = sys.pycache_prefix
if cached:
    sys.dont_write_bytecode = os.path.isdir(cached)
    sys.pycache_prefix = cached if sys.dont_write_bytecode else fresh

from _inline_tool.run import main

sys.pycache_prefix, sys.dont_write_bytecode = usual, True
main(preload)
