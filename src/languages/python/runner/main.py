"""Starts a Python cell. The arguments name modules to import while it waits for its job."""

from _inline_tool.run import main

main()
