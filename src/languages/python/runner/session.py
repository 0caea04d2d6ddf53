"""Starts a session's Python."""

from _inline_tool.notebook import main

main()
