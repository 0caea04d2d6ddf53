"""Makes the parent a Python that a tool can run in: with its packages, the host's preloads and the runner.

The parent is not confined, so it imports only from the installation, which the host knows that no tool can write. If
that is not enough, or what it loaded cannot be forked, it ends, and the host starts each cell's Python afresh.
"""

from __future__ import annotations

import _imp
import os
import sys

from . import kernel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterator

SETTLING_ROUNDS = 20
EVERY_VARIABLE = b"="
NO_SITE = 6
PATHS = ("PATH", "HOME", "TMPDIR", "PYTHONPATH", "NODE_OPTIONS")


def load_runner() -> Callable[[dict[str, str], dict[str, str] | None], None]:
    from _inline_tool import forked

    forked.leave = kernel.libc.exit
    return forked.run


def load_tools_python(tools: dict[str, Any]) -> dict[str, list[str]]:
    """Returns the folders that imports search, and the names of the variables that were read meanwhile."""
    runner: Any = sys.modules["_inline_tool.forked"]
    relocate_runner(tools["runner"], tools["runnerInCell"])
    descriptors = os.listdir("/proc/self/fd")
    environ: Any = os.environ
    scratch = environ["HOME"]
    variables = environ._data = NotedVariables(environ._data)
    gate = Gate(tools["installation"])
    sys.meta_path.insert(0, gate)
    site: Any = __import__("site")
    sys.flags = FlagsWithSite((*sys.flags[:NO_SITE], 0, *sys.flags[NO_SITE + 1 :]))  # pyright: ignore
    if tools["loadsSite"]:
        add_package = site.addpackage
        site.addpackage = lambda folder, name, known: add_package(gate.check(folder, name), name, known)
        site.main()
        site.addpackage = add_package
    runner.prepare(tools["preload"])
    sys.meta_path.remove(gate)
    environ._data = dict(variables.items())
    runner.preloads_variables = {name: environ[name] for name in map(os.fsdecode, variables.written) if name in environ}
    for path in [path for path in sys.path_importer_cache if not gate.admits(path)]:
        del sys.path_importer_cache[path]
    problem = (
        gate.refused
        or find_set_path(runner.preloads_variables, scratch)
        or find_obstacle(descriptors)
        or find_kept_path(scratch)
    )
    if problem:
        sys.exit(problem)
    return {"folders": sys.path, "variables": list(map(os.fsdecode, variables.read))}


def relocate_runner(here: str, there: str) -> None:
    """The runner knows its own frames by their files, and loads more of itself from beside them."""
    for module in [module for name, module in sys.modules.items() if name.startswith("_inline_tool")]:
        names = vars(module)
        path = names["__file__"] = names["__file__"].replace(here, there, 1)
        if "__path__" in names:
            names["__path__"] = [os.path.dirname(path)]
        own = [each for each in names.values() if getattr(each, "__module__", None) == module.__name__]
        for each in [*own, *(member for kind in own if type(kind) is type for member in vars(kind).values())]:
            if hasattr(each, "__code__"):
                _imp._fix_co_filename(each.__code__, path)  # pyright: ignore


def find_obstacle(descriptors: list[str]) -> str | None:
    """What forks would share with one another, or would find half there."""
    if len(os.listdir("/proc/self/task")) > 1:
        # OpenBLAS ends its threads at a fork, and starts them again when it needs them.
        os.waitpid(os.fork() or os._exit(0), 0)
    for _ in range(SETTLING_ROUNDS):
        if len(os.listdir("/proc/self/task")) == 1:
            break
        __import__("time").sleep(0.002)
    else:
        return "a preload left a thread running"
    if os.listdir("/proc/self/fd") != descriptors:
        return "a preload left a file open"
    with open("/proc/self/maps", "rb") as file:
        if any(line.split()[1][1::2] == b"ws" for line in file):
            return "a preload left memory shared"
    return None


def find_set_path(variables: dict[str, str], scratch: str) -> str | None:
    """What a preload made of the parent's paths would be wrong in a cell, which has its own."""
    names = [name for name, value in variables.items() if name in PATHS or scratch in value]
    return f"a preload set ${names[0]}" if names else None


def find_kept_path(scratch: str) -> str | None:
    """The parent's $HOME and $TMPDIR are out of a cell's reach. The runner renews the one that `tempfile` keeps."""
    for name, module in list(sys.modules.items()):
        # The others only look there for what an empty folder does not have.
        if type(module) is type(sys) and name.partition(".")[0] not in ("tempfile", "site", "matplotlib"):
            values = [each for each in vars(module).values() if type(each).__name__ in ("str", "PosixPath")]
            if any(str(each).startswith(scratch) for each in values):
                return f"{name} keeps a path in $HOME or $TMPDIR"
    return None


class Gate:
    """Finds a module as the finders after it would, and refuses one that lies outside the installation."""

    def __init__(self, folders: list[str]) -> None:
        self.folders = tuple(os.path.realpath(folder) + "/" for folder in folders)
        self.refused: str | None = None

    def admits(self, path: str) -> bool:
        return (os.path.realpath(path) + "/").startswith(self.folders)

    def check(self, folder: str, name: str) -> str:
        """Returns the folder, if the file in it may run."""
        if not self.admits(os.path.join(folder, name)):
            self.refused = f"{folder}/{name} lies outside the installation"
            raise ImportError(self.refused)
        return folder

    def find_spec(self, name: str, *where: Any) -> Any:
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, *where) if hasattr(finder, "find_spec") else None
            if spec is None:
                continue
            if spec.has_location:
                self.check(*os.path.split(spec.origin or ""))
            return spec
        return None


class NotedVariables(dict):  # pyright: ignore[reportMissingTypeArgument]
    def __init__(self, values: dict[bytes, bytes]) -> None:
        super().__init__(values)
        self.read: set[bytes] = set()
        self.written: set[bytes] = set()

    def __iter__(self) -> Iterator[bytes]:
        self.read.add(EVERY_VARIABLE)
        return super().__iter__()

    def __setitem__(self, name: bytes, value: bytes) -> None:
        self.written.add(name)
        super().__setitem__(name, value)

    def __getitem__(self, name: bytes) -> bytes:
        self.read.add(name)
        return super().__getitem__(name)


class FlagsWithSite(tuple):  # pyright: ignore[reportMissingTypeArgument]
    """The parent starts with -S to have the first word. `multiprocessing` must not pass that on."""

    no_site = 0
    original = sys.flags

    def __getattr__(self, name: str) -> object:
        return getattr(self.original, name)

    def __repr__(self) -> str:
        return repr(self.original).replace("no_site=1", "no_site=0")
