"""One call, from waiting for it to the end of the process."""

from __future__ import annotations

import builtins
import gc
import os
import resource
import sys

from . import OwnImports, channel, finish, host, packages, source, values
from .adapt import adapt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any, Callable

preloaded: set[str] = set()


def main(preload: list[str]) -> None:
    del sys.path[0]
    prepare(preload)
    serve()


def prepare(preload: list[str]) -> None:
    """All that needs no cell, and so can be done once for many forks."""
    before = set(sys.modules)
    for name in preload:
        try:
            __import__(name)
        except Exception:
            continue  # A tool that imports it gets the error, with its own traceback.
    preloaded.update(name.partition(".")[0] for name in set(sys.modules) - before)
    preloaded.difference_update(before, sys.builtin_module_names)
    # The compiler sets itself up on first use.
    compile("", "", "exec")
    finish.note_loaded(bool(preload))
    # What exists by now needs no search at the end.
    gc.freeze()


def serve() -> None:
    os.set_inheritable(channel.ORDERS_FD, False)
    os.set_inheritable(channel.REPORTS_FD, False)
    _witness = finish.Witness()
    channel.send('{"type":"ready"}')
    job = channel.receive()
    channel.send('{"type":"started","cpuMs":%.3f}' % finish.read_cpu_ms())
    finish.end_process(attempt(lambda: enter(job) or with_displays(job, lambda: run(job))))


def attempt(work: Callable[[], object]) -> int:
    """Reports the value that it gives, or how it failed. Returns the exit status."""
    try:
        value = work()
        if value is not None:
            channel.send('{"type":"value","value":%s}' % values.encode(value, "value"))
    except BaseException as error:
        if not isinstance(error, SystemExit) or error.code not in (None, 0):
            with OwnImports():
                from .failure import report

                return report(error)
    return 0


def with_displays(job: dict[str, Any], work: Callable[[], object]) -> object:
    if "display" not in job:
        return work()
    with OwnImports():
        from . import displays

    displays.begin(job["display"])
    try:
        return work()
    finally:
        displays.end(not isinstance(sys.exc_info()[1], KeyboardInterrupt))


def enter(job: dict[str, Any]) -> None:
    os.chdir(job["workingDir"])
    os.environ.update(job["env"])
    limit(resource.RLIMIT_CORE, 0)
    limit(resource.RLIMIT_FSIZE, job["fileBytes"])
    limit(resource.RLIMIT_DATA, job["dataBytes"] + finish.read_status(b"VmData"))
    sys.argv = [job["file"], *job["args"]]
    if "INLINE_TOOL_PYTHON_PACKAGES" in job["env"]:
        packages.add_packages(job["env"]["INLINE_TOOL_PYTHON_PACKAGES"])
    sys.path[:0] = job["importDirs"]
    if preloaded:
        unshadow(job["importDirs"])
    provide(job)


def unshadow(folders: list[str]) -> None:
    """Forgets each preloaded module that has the name of one of the tool's own."""
    for folder in folders:
        try:
            names = os.listdir(folder)
        except OSError:
            continue
        for name in names:
            top = name.removesuffix(".py")
            if top in preloaded and (top != name or os.path.exists(f"{folder}/{name}/__init__.py")):
                for each in [each for each in sys.modules if each.partition(".")[0] == top]:
                    del sys.modules[each]


def provide(job: dict[str, Any]) -> None:
    provide_input(job)
    adapt(job)


def provide_input(job: dict[str, Any]) -> None:
    with open(job["inputFile"], "rb") as file:
        input_data = channel.decode(file.read())
    builtins.__dict__.update(input_data=input_data, host=host.Host(job["functions"]), HostError=host.HostError)


def limit(kind: int, most: int) -> None:
    hard = resource.getrlimit(kind)[1]
    if hard == resource.RLIM_INFINITY or most < hard:
        try:
            resource.setrlimit(kind, (most, most))
        except ValueError:
            return  # macOS refuses some, and its results name `resources` as unenforced.


def run(job: dict[str, Any]) -> object:
    entry = job.get("entry")
    # With an entry the code is a module, so that its `if __name__ == "__main__"` block stays out of the way.
    name = "__tool__" if entry else "__main__"
    module: ModuleType = type(sys)(name)
    sys.modules[name] = sys.modules["__main__"] = module
    value = source.execute(job, vars(module))
    if not entry:
        return value
    function = getattr(module, entry, None)
    if not callable(function):
        raise values.Unusable("entry", f'The tool defines no function named "{entry}".')
    code = getattr(function, "__code__", None)
    takes_nothing = code is not None and code.co_argcount == 0 and not code.co_flags & source.TAKES_ANY_ARGUMENTS
    value = function() if takes_nothing else function(vars(builtins)["input_data"])
    return source.wait_for(value) if hasattr(value, "__await__") else value
