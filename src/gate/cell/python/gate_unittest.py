"""Runs the given files with unittest. Its own discovery misses folders without `__init__.py`, and most patterns."""

from __future__ import annotations

import importlib
import importlib.util
import inspect
import os
import re
import sys
import traceback
import unittest
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from gate_events import Events, clip

# Older projects list their tests in a function of one of these names.
SUITE_MAKERS = ("test_suite", "test_main", "test_all")


def run(events: Events, files: list[str], is_selection: bool) -> int:
    root = os.getcwd()
    seen: set[str] = set()
    bases: set[str] = set()
    modules: dict[str, ModuleType] = {}
    for file in files:
        os.chdir(root)
        events.start(file, file, whole=True)
        try:
            module = load(file)
            suite = unittest.defaultTestLoader.loadTestsFromModule(module)
        except unittest.SkipTest:
            events.finish(file, file, "skipped", whole=True)
            continue
        except BaseException as error:
            events.finish(file, file, "failed", whole=True, **events.describe(error, format_error(error)))
            continue
        # A class that another of the files defines is run with that file.
        others = {os.path.join(root, each) for each in files if each != file}
        tests = [test for test in flatten(suite) if locate(test) not in others]
        tests = [test for test in tests if locate(test) == os.path.join(root, file) or test.id() not in seen]
        seen.update(test.id() for test in tests)
        bases.update(kind.__name__ for test in tests for kind in type(test).__mro__)
        result = Result(events, file)
        unittest.TestSuite(tests).run(result)
        if result.shouldStop:
            return 0
        modules[file] = module
    # Only now is it known which classes serve as a base for a later file.
    for file, module in modules.items():
        names = list_plain_tests(module, lambda name: is_selection or name in bases)
        if names and not hasattr(module, "load_tests"):
            events.send(event="unrun", file=file, names=names)
    events.send(event="end")
    return 0


def load(file: str) -> ModuleType:
    folder = os.path.abspath(os.path.dirname(file))
    top = folder
    while os.path.exists(os.path.join(top, "__init__.py")):
        top = os.path.dirname(top)
    # The nearest comes first, so that a test finds the helper beside it.
    sys.path[:] = [top, *(each for each in sys.path if each != top)]
    # A file may end in a bare unittest.main(), which would exit.
    main, unittest.main = unittest.main, lambda *_, **__: None
    try:
        for start in (top, os.getcwd()) if top != folder else (os.getcwd(), top):
            name = os.path.relpath(file, start)[: -len(".py")].replace("/", ".").removesuffix(".__init__")
            if leads_to(name, file):
                return importlib.import_module(name)
        name = "".join(char if char.isalnum() else "_" for char in file[: -len(".py")])
        spec: Any = importlib.util.spec_from_file_location(name, os.path.abspath(file))
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module
    finally:
        unittest.main = main


def leads_to(name: str, file: str) -> bool:
    try:
        spec = importlib.util.find_spec(name)
    except ModuleNotFoundError as error:
        if error.name and not f"{name}.".startswith(f"{error.name}."):
            raise
        return False
    except ValueError:
        return False
    return spec is not None and spec.origin == os.path.abspath(file)


def flatten(suite: Any) -> Iterator[unittest.TestCase]:
    for test in suite:
        yield from flatten(test) if isinstance(test, unittest.TestSuite) else [test]


def locate(test: unittest.TestCase) -> str | None:
    return getattr(sys.modules.get(type(test).__module__), "__file__", None)


def list_plain_tests(module: ModuleType, may_be_base: Callable[[str], bool]) -> list[str]:
    """Functions and classes in pytest's style, which unittest passes over in silence."""
    is_named = os.path.basename(module.__file__ or "").startswith("test_") or module.__name__.endswith("_test")
    return [
        name
        for name, value in list(vars(module).items())
        if (inspect.isfunction(value) and name.startswith("test_") and name not in SUITE_MAKERS)
        or (inspect.isclass(value) and name.startswith("Test") and is_plain_class(value))
        if value.__module__ == module.__name__ and getattr(value, "__test__", True)
        if is_named or not (may_be_base(name) if inspect.isclass(value) else is_helper(value))
    ]


def is_helper(value: Any) -> bool:
    """Outside a file with a test's name, a function that needs arguments or returns a value serves other tests."""
    if value.__code__.co_argcount > len(value.__defaults__ or ()):
        return True
    try:
        return re.search(r"^\s+return +\S|: return +\S", inspect.getsource(value), re.MULTILINE) is not None
    except OSError:
        return False


def is_plain_class(kind: type) -> bool:
    is_used = issubclass(kind, unittest.TestCase) or type.__subclasses__(kind)
    return not is_used and any(name.startswith("test_") for name in vars(kind))


def format_error(error: BaseException) -> str:
    frames = error.__traceback__
    while frames and ("importlib" in frames.tb_frame.f_code.co_filename or frames.tb_frame.f_globals is globals()):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames))


class Result(unittest.TestResult):
    """One event for each test, however many subtests and clean-ups it has."""

    def __init__(self, events: Events, file: str) -> None:
        super().__init__()
        self.events, self.file = events, file
        self.current: unittest.TestCase | None = None
        self.outcome = "passed"
        self.failure: dict[str, str] = {}

    def startTest(self, test: unittest.TestCase) -> None:
        super().startTest(test)
        self.current, self.outcome, self.failure = test, "passed", {}
        self.events.start(name_of(test), self.file)

    def stopTest(self, test: unittest.TestCase) -> None:
        super().stopTest(test)
        if self.current is not None:
            self.events.finish(name_of(test), self.file, "failed" if self.failure else self.outcome, **self.failure)
        self.current = None
        self.events.start(self.file, self.file, whole=True)

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        self.note(test, self.describe(test, err, ""))

    def addFailure(self, test: unittest.TestCase, err: Any) -> None:
        self.addError(test, err)

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        if err is not None:
            self.note(test, self.describe(test, err, f"{subtest}\n"))
        self.events.network = "none"

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        if self.current is None:
            self.events.finish(name_of(test), self.file, "skipped")
        elif test is self.current:
            self.outcome = "skipped"

    def addExpectedFailure(self, test: unittest.TestCase, err: Any) -> None:
        self.outcome = "skipped"

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        self.note(test, {"message": "The test is marked as an expected failure, but passed.", "network": "none"})

    def describe(self, test: unittest.TestCase, err: Any, heading: str) -> dict[str, str]:
        # To format an error, unittest cuts its own frames off the traceback, and they tell fail() from a check.
        failure = self.events.describe(err[1], "")
        super().addError(test, err)
        return {**failure, "output": clip(heading + self.errors.pop()[1])}

    def note(self, test: unittest.TestCase, failure: dict[str, str]) -> None:
        if self.current is None:
            # setUpClass and its kin fail outside any test.
            self.events.finish(test.id(), self.file, "failed", whole=True, **failure)
            self.events.start(self.file, self.file, whole=True)
        elif not self.failure or (self.failure["network"] != "none" and failure["network"] == "none"):
            self.failure = failure


def name_of(test: unittest.TestCase) -> str:
    return test.id().removeprefix(f"{type(test).__module__}.")
