"""A session's Python: one call after another, in one module."""

from __future__ import annotations

import _signal  # pyright: ignore[reportMissingImports]
import _thread
import builtins
import os
import resource
import sys
import time

from . import OwnImports, channel, checkpoint, exchange, handles, run, skill_modules, source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Less than the host gives an interrupted call.
CANCEL_SECONDS = 0.7


def main() -> None:
    del sys.path[0]
    os.set_inheritable(channel.ORDERS_FD, False)
    os.set_inheritable(channel.REPORTS_FD, False)
    Notebook().serve()


class Notebook:
    def __init__(self) -> None:
        self.is_running = self.is_cancelling = False
        _signal.signal(_signal.SIGINT, self.interrupt)
        self.checkpoints = checkpoint.Checkpoints()
        sys.modules["__main__"] = type(sys)("__main__")
        self.names = vars(sys.modules["__main__"])
        self.import_dirs: list[str] | None = None
        self.folder = ""
        self.loop: Any = None

    def serve(self) -> None:
        self.announce(0)
        while True:
            job = channel.receive(lambda order: "call" in order)
            threads = _thread._count()
            status = self.take(job)
            self.checkpoints.outdate()
            leaves = '"threads"' if _thread._count() > threads else "null"
            facts = f'"atMs":{time.time() * 1000},"leaves":{leaves}'
            channel.send(f'\n{{"type":"done","call":{job["call"]},"status":{status},{facts}}}')
            while self.checkpoints.make():
                self.loop = None
                channel.discard_orders()
                self.announce(job["call"])

    def announce(self, after: int) -> None:
        channel.main_process = os.getpid()
        channel.send(f'{{"type":"up","runner":"python","after":{after},"pids":[{os.getpid()},{os.getppid()}]}}')

    def interrupt(self, *_: object) -> None:
        """The host repeats itself, which must not cut short the cleaning up after the first time."""
        is_cleaning = isinstance(sys.exc_info()[1], KeyboardInterrupt)
        if (self.is_running and not is_cleaning and not self.is_cancelling) or os.getpid() != channel.main_process:
            raise KeyboardInterrupt

    def take(self, job: dict[str, Any]) -> int:
        """Returns the call's status."""
        if job["reaps"]:
            self.checkpoints.reap()
        peak = read_peak_bytes()
        exchange.current = exchange.Exchange()
        lent = {name: os.environ.get(name) for name in job["env"]}
        _signal.signal(_signal.SIGINT, self.interrupt)
        try:
            try:
                self.is_running = True
                channel.send(f'{{"type":"started","call":{job["call"]}}}')
                status = run.attempt(lambda: self.execute(job))
            finally:
                self.is_running = False
        except KeyboardInterrupt:
            status = 1
        if os.getpid() != channel.main_process:
            os._exit(status)
        _signal.signal(_signal.SIGINT, self.interrupt)
        exchange.current.close()
        set_variables(lent)
        handles.flush()
        # Too brief for the host to have seen. A copy made now would hold the excess too.
        if read_peak_bytes() > max(peak, job["maxMemoryBytes"]):
            channel.send('{"type":"usage","peakBytes":%d}' % read_peak_bytes())
            os._exit(1)
        return status

    def execute(self, job: dict[str, Any]) -> object:
        if self.import_dirs is None:
            # A spawned worker has no file to run again.
            run.enter({**job, "file": os.devnull, "importDirs": []})
            handles.install()
        self.enter_folder(job["workingDir"])
        set_variables(job["env"])
        sys.argv = [job["file"], *job["args"]]
        if self.import_dirs != job["importDirs"]:
            sys.path[:] = [*job["importDirs"], *(each for each in sys.path if each not in (self.import_dirs or ()))]
            self.import_dirs = job["importDirs"]
            skill_modules.enter_roots(job["importDirs"])
        handles.renew(job["stdinFile"])
        run.provide_input(job)
        if builtins.__dict__["input_data"] is not None:
            self.names.pop("input_data", None)
        builtins.__dict__.update(display=print)
        try:
            return run.with_displays(job, lambda: source.execute(job, self.names, self.wait_for))
        finally:
            self.enter_folder(job["workingDir"])

    def enter_folder(self, home: str) -> None:
        """The working directory may have been taken back, or made anew."""
        try:
            self.folder = os.getcwd()
        except OSError:
            os.chdir(self.folder if os.path.isdir(self.folder) else home)

    def wait_for(self, awaitable: Any) -> object:
        """One loop serves all calls, so that tasks and connections last. It runs only while a call awaits."""
        with OwnImports():
            import asyncio

        if self.loop is None or self.loop.is_closed():
            self.loop = asyncio.new_event_loop()
        asyncio.set_event_loop(self.loop)
        earlier = asyncio.all_tasks(self.loop)
        task = self.loop.create_task(awaitable)
        task.add_done_callback(lambda _: self.loop.stop())
        try:
            # An earlier call's task may have left its own stop in the queue.
            while not task.done():
                self.loop.run_forever()
            return task.result()
        except (KeyboardInterrupt, SystemExit):
            self.cancel(asyncio.all_tasks(self.loop) - earlier)
            raise
        finally:
            self.end_idle_threads()

    def cancel(self, tasks: set[Any]) -> None:
        """Runs them to their end, or they would go on in the next call that awaits."""
        for task in tasks:
            task.cancel()
        self.is_cancelling = True
        until = time.monotonic() + CANCEL_SECONDS
        while time.monotonic() < until and not all(task.done() for task in tasks):
            timer = self.loop.call_later(0.001, self.loop.stop)
            try:
                self.loop.run_forever()
            except (KeyboardInterrupt, SystemExit):
                continue  # It passes through each task that waited for the first.
            finally:
                timer.cancel()
        self.is_cancelling = False

    def end_idle_threads(self) -> None:
        """Those of `to_thread` and of name look-ups would stay for good, and no checkpoint is made beside a thread."""
        pool = self.loop._default_executor
        if pool and pool._thread_name_prefix == "asyncio":
            self.loop._default_executor = None
            pool.shutdown(wait=False)
            for thread in pool._threads:
                thread.join(0.01)


def set_variables(variables: dict[str, Any]) -> None:
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
    if "TZ" in variables:
        time.tzset()


def read_peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss << 10
