"""The tool that makes a scratch copy of the project and runs each step in it. `run/run-steps.ts` gives the orders."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
from typing import Any


def drive(orders: dict[str, Any]) -> None:
    base = os.path.join(os.path.realpath(os.environ["TMPDIR"]), "gate")

    def expand(text: str) -> str:
        return text.replace("\0base", base).replace("\0sandbox", os.getcwd()).replace("\0self", sys.executable)

    def announce(**facts: object) -> None:
        for fd in (1, 2):
            os.write(fd, f"\n{orders['mark']}{json.dumps(facts)}\n".encode())

    lay_out(orders, base, {path: expand(target) for path, target in orders["links"]})
    for step in orders["steps"]:
        announce(base=base)
        with os.fdopen(os.dup(1)) as report:
            env = {**orders["defaults"], **os.environ, "GATE_FD": str(report.fileno())}
            for name, paths in step["searchPaths"].items():
                env[name] = ":".join(filter(None, [*map(expand, paths), env.get(name)]))
            status = subprocess.call(
                [expand(word) for word in step["argv"]],
                cwd=expand(step["cwd"]),
                env={**env, **{name: expand(value) for name, value in step["env"].items()}},
                stdin=subprocess.DEVNULL,
                stdout=2,
                pass_fds=[report.fileno()],
            )
        announce(status=status)


def lay_out(orders: dict[str, Any], base: str, links: dict[str, str]) -> None:
    for path in orders["folders"]:
        os.makedirs(os.path.join(base, path), exist_ok=True)
    for path, mode in orders["copies"]:
        copy = os.path.join(base, orders["copyDir"], path)
        try:
            shutil.copyfile(path, copy)
        except (PermissionError, FileNotFoundError):
            continue  # A test that needs the file fails, and names it.
        os.chmod(copy, mode)
    for path, text in orders["files"].items():
        with open(os.path.join(base, path), "w", encoding="utf-8") as file:
            file.write(text)
    for path, target in links.items():
        os.symlink(target, os.path.join(base, path))
