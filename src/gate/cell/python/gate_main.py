"""The process in which a project's Python tests run."""

from __future__ import annotations

import json
import os
import sys

import gate_pytest
import gate_unittest
from gate_events import Events


def main() -> None:
    with open(sys.argv.pop(), encoding="utf-8") as file:
        orders = json.load(file)
    # The project comes on the path only now, so that none of its modules stands in for one of the runner's.
    sys.path[:1] = [os.path.abspath(path) for path in orders["importDirs"]]
    os.environ["PYTHONPATH"] = ":".join(filter(None, [*sys.path[: len(orders["importDirs"])], os.getenv("PYTHONPATH")]))
    events = Events()
    if orders["runner"] == "pytest":
        sys.exit(gate_pytest.run(events, orders["files"], orders["isSelection"], orders["ignored"]))
    sys.exit(gate_unittest.run(events, orders["files"], orders["isSelection"]))


if __name__ == "__main__":
    main()
