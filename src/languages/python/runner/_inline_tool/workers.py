"""Lets `multiprocessing` work in a cell that has no /dev/shm, no Unix sockets, or neither."""

from __future__ import annotations

import multiprocessing.connection
import multiprocessing.context
import multiprocessing.spawn
import os
from typing import Any

package: Any = multiprocessing


def adapt(job: dict[str, Any]) -> None:
    context = package.context._default_context
    if context._default_context.get_start_method() == "forkserver":
        context._default_context = package.get_context("fork")
    teach_spawn(job)
    if not job["facilities"]["unixSockets"]:
        package.connection.default_family = "AF_INET"
    elif not job["facilities"]["sharedMemory"]:
        use_abstract_sockets()
    if not job["facilities"]["sharedMemory"]:
        from . import descriptors, semaphores

        if semaphores.install():
            descriptors.install()


def teach_spawn(job: dict[str, Any]) -> None:
    """A spawned worker runs the main file again, which needs what the runner gave it the first time."""
    original = package.spawn.get_preparation_data

    def get_preparation_data(name: str) -> dict[str, Any]:
        data = original(name)
        data.pop("init_main_from_name", None)
        keys = ("file", "cleanedFile", "isScript", "inputFile", "facilities")
        os.environ["INLINE_TOOL_JOB"] = repr({key: job.get(key) for key in keys})
        return {**data, "init_main_from_path": os.path.join(os.path.dirname(os.path.dirname(__file__)), "worker.py")}

    package.spawn.get_preparation_data = get_preparation_data


def use_abstract_sockets() -> None:
    """A path in scratch space can be longer than a socket's address. Landlock keeps abstract names to the cell."""
    original = package.connection.arbitrary_address

    def arbitrary_address(family: str) -> object:
        return f"\0{os.urandom(16).hex()}" if family == "AF_UNIX" else original(family)

    package.connection.arbitrary_address = arbitrary_address
