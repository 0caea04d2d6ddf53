"""Waits beside a cell, and leaves no process of it alive."""

from __future__ import annotations

import _signal  # pyright: ignore[reportMissingImports]
import os
import select

import processes

ORDERS_FD = 3
SIGKILL = 9


def watch(child: int, listener: int | None, numbers: dict[str, int], writable: list[int]) -> int:
    """Serves the cell until its main process ends or the host hangs up. Returns the exit status, as a shell would."""
    try:
        status = serve(child, listener, numbers, writable)
    finally:
        end_descendants()
    return 128 + os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)


def restore_signals() -> None:
    """Python ignores these two, and exec would pass that on."""
    for number in (_signal.SIGPIPE, _signal.SIGXFSZ):
        _signal.signal(number, _signal.SIG_DFL)


def serve(child: int, listener: int | None, numbers: dict[str, int], writable: list[int]) -> int:
    wakeups, waker = os.pipe2(os.O_NONBLOCK)
    _signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
    for number in (_signal.SIGCHLD, _signal.SIGTERM, _signal.SIGHUP, _signal.SIGINT):
        _signal.signal(number, lambda *_: None)
    poll = select.poll()
    poll.register(ORDERS_FD, 0)
    poll.register(wakeups, select.POLLIN)
    if listener is not None:
        poll.register(listener, select.POLLIN)

    def answer(pid: int, number: int, args: list[int]) -> int | None:
        import calls

        return calls.answer(pid, number, args, numbers, writable)

    while True:
        pid, status = os.waitpid(-1, os.WNOHANG)
        if pid and os.WIFSTOPPED(status):
            import tracing

            tracing.resume(pid, status, answer)
        elif pid == child:
            return status
        for fd, events in poll.poll(0 if pid else None):
            if fd == ORDERS_FD or (fd == wakeups and set(os.read(fd, 4096)) != {_signal.SIGCHLD}):
                return SIGKILL
            if fd == listener and events & select.POLLIN:
                import listening

                listening.answer(fd, numbers, writable)
            elif fd == listener:
                poll.unregister(fd)


def end_descendants() -> None:
    """Orphans come to this process, so killing its children until it has none reaches every generation."""
    while True:
        try:
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        except ChildProcessError:
            return
        children = [(pid, group) for pid, parent, group in processes.list_all() if parent == os.getpid()]
        for pid, group in children:
            try:
                os.kill(pid, SIGKILL)
                # The cell has its own session, so no outsider shares the group. No fork outruns a signal to a group.
                if group != os.getpgrp():
                    os.killpg(group, SIGKILL)
            except ProcessLookupError:
                continue
        if children:
            os.waitpid(-1, 0)
