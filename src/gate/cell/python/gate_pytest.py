"""Runs pytest under the project's own settings, with a plugin that passes its reports on."""

from __future__ import annotations

import fnmatch
import glob
import importlib
import importlib.util
import os
from collections.abc import Generator
from typing import Any

from gate_events import Events, clip

NO_TESTS_COLLECTED = 5


def run(events: Events, files: list[str], is_selection: bool, ignored: list[str]) -> int:
    if importlib.util.find_spec("pytest") is None:
        events.send(event="no-runner")
        return 0
    pytest: Any = importlib.import_module("pytest")
    pytest.hookimpl(hookwrapper=True)(Plugin.pytest_runtest_makereport)
    root = os.getcwd()
    plugin = Plugin(events, root, files)
    options = ["--continue-on-collection-errors", "--maxfail=0", "--tb=short", "--color=no", "-p", "no:randomly"]
    places = [f"--rootdir={root}", f"--confcutdir={root}", *(f"--ignore={path}" for path in ignored)]
    chosen = [f"./{file}" for file in files] if is_selection else []
    status = int(pytest.main([*options, *places, *chosen], plugins=[plugin]))
    # pytest.exit() can end a session early with any status.
    if plugin.remaining == 0:
        events.send(event="end")
    return 0 if status == NO_TESTS_COLLECTED else status


class Plugin:
    def __init__(self, events: Events, root: str, files: list[str]) -> None:
        self.events, self.root, self.files = events, root, files
        self.added: set[str] = set()
        self.remaining: int | None = None
        self.outcome = "passed"
        self.failure: dict[str, str] = {}

    def pytest_configure(self, config: Any) -> None:
        own = [*config.getini("python_files"), "*_test.py"]
        for file in self.files:
            if not os.path.basename(file).startswith("test_"):
                config.addinivalue_line("python_files", glob.escape(os.path.join(self.root, file)))
                if not any(fnmatch.fnmatch(f"/{file}", f"*/{pattern}") for pattern in own):
                    self.added.add(file)
        # Under xdist the tests would run out of this plugin's sight.
        if hasattr(config.option, "dist"):
            config.option.dist = "no"

    def pytest_collectstart(self, collector: Any) -> None:
        if collector.nodeid.endswith(".py"):
            self.events.start(collector.nodeid, collector.nodeid, whole=True)

    def pytest_collectreport(self, report: Any) -> None:
        if report.skipped:
            self.events.finish(*split(report.nodeid), "skipped", whole=True)

    def pytest_exception_interact(self, call: Any, report: Any) -> None:
        if report.when == "collect":
            error = call.excinfo.value
            # pytest wraps an import's error in one of its own, which quotes the source.
            cause = error.__cause__ if type(error).__name__ == "CollectError" and error.__cause__ else error
            failure = self.events.describe(cause, report.longreprtext)
            self.events.finish(*split(report.nodeid), "failed", whole=True, **failure)

    def pytest_collection_finish(self, session: Any) -> None:
        self.remaining = len(session.items)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.outcome, self.failure = "passed", {}
        self.events.start(*split(nodeid))

    def pytest_runtest_makereport(self, call: Any) -> Generator[None, Any, None]:
        report = (yield).get_result()
        file = split(report.nodeid)[1]
        if call.excinfo and call.excinfo.typename == "FixtureLookupError" and file in self.added:
            # pytest would not have looked in this file, and the function wants arguments that only a caller has.
            report.outcome, report.longrepr = "skipped", (file, 1, "A helper, not a test.")
        elif call.excinfo and report.failed:
            report.gate_failure = self.events.describe(call.excinfo.value, spell(report))

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed and not self.failure:
            plain = {"message": clip(report.longreprtext), "output": clip(spell(report)), "network": "none"}
            self.failure = getattr(report, "gate_failure", plain)
        # Only a subtest's report has a context.
        elif report.skipped and not hasattr(report, "context"):
            self.outcome = "skipped"

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self.remaining = max(0, (self.remaining or 0) - 1)
        self.events.finish(*split(nodeid), "failed" if self.failure else self.outcome, **self.failure)


def split(nodeid: str) -> tuple[str, str]:
    file, _, name = nodeid.partition("::")
    return name or file, file


def spell(report: Any) -> str:
    return "\n".join([report.longreprtext, *(text for _, text in report.sections)])
