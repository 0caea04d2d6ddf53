"""Gives a Python that a tool starts the tool's packages, and `multiprocessing` where /dev/shm and /proc are closed.

Python runs this as it starts, because PYTHONPATH names its folder. It then steps aside for the installation's own.
"""

import os
import sys

HERE = os.path.dirname(__file__)


class Watcher:
    """Adapts a module as it is imported, so that no other program pays for it."""

    def find_spec(self, name: str, path: "list[str] | None" = None, *_: object) -> object:
        adapt = {"multiprocessing": adapt_multiprocessing, "joblib.externals.loky.process_executor": adapt_loky}.get(
            name
        )
        if adapt is None:
            return None
        from importlib.machinery import PathFinder

        spec = PathFinder.find_spec(name, path)
        if spec is not None and spec.loader is not None:
            execute = spec.loader.exec_module  # pyright: ignore
            spec.loader.exec_module = lambda module: (execute(module), adapt(module))  # pyright: ignore
        return spec


def adapt_multiprocessing(module: object) -> None:
    if hasattr(module, "__path__") and load("semaphores")["install"]():
        load("descriptors")["install"]()
        load("workers")["use_abstract_sockets"]()


def adapt_loky(module: object) -> None:
    """A worker of joblib's would die of asking psutil for its own size. It does without where there is no psutil."""
    try:
        os.close(os.open("/proc/self/statm", os.O_RDONLY))
    except PermissionError:
        vars(module)["_USE_PSUTIL"] = False
    except FileNotFoundError:
        return  # psutil has other ways there.


def load(name: str) -> dict:
    path = f"{HERE}/../_inline_tool/{name}.py"
    names = {"__name__": f"_inline_tool.{name}"}
    with open(path, "rb") as file:
        exec(compile(file.read(), path, "exec"), names)
    return names


def step_aside() -> None:
    sys.path[:] = [folder for folder in sys.path if folder != HERE]
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    except PermissionError as error:
        # Debian's is a link into /etc.
        if os.path.basename(error.filename or "") != "sitecustomize.py":
            raise
    finally:
        sys.modules.setdefault(__name__, ours)


sys.meta_path.insert(0, Watcher())  # pyright: ignore
if "INLINE_TOOL_PYTHON_PACKAGES" in os.environ:
    load("packages")["add_packages"](os.environ["INLINE_TOOL_PYTHON_PACKAGES"])
step_aside()
