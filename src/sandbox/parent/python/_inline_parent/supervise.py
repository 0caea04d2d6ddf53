"""Waits beside a cell, and leaves no process of it alive."""

from __future__ import annotations

import _signal  # pyright: ignore[reportMissingImports]
import os
import resource
import select

from . import listening, processes, tracing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .duties import Duties

SIGKILL = 9


def watch(child: int, listener: int | None, duties: Duties, status_fd: int) -> None:
    """Serves the cell until its main process ends or the host hangs up.

    The host then reads five numbers: the exit status as a shell would give it, 1 if all the cell's processes are dead,
    how many were left at the end, the ms of processor time that all took, and the most bytes that one held. Those of a
    PID namespace die when this process exits.
    """
    try:
        status = serve(child, listener, duties, status_fd)
        left = sum(map(str.isdigit, os.listdir("/proc"))) - 1 if duties.is_init and has_children(os.WNOWAIT) else 0
    finally:
        if not duties.is_init:
            end_descendants()
    code = 128 + os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
    is_all_dead = not duties.is_init or not has_children()
    reaped = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_ms = 1000 * (reaped.ru_utime + reaped.ru_stime) + (0 if is_all_dead else processes.sum_others_cpu_ms())
    os.write(status_fd, b"%d %d %d %.3f %d\n" % (code, is_all_dead, left, cpu_ms, reaped.ru_maxrss << 10))


def serve(child: int, listener: int | None, duties: Duties, status_fd: int) -> int:
    wakeups, waker = os.pipe2(os.O_NONBLOCK)
    _signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
    # The first process of a namespace gets no signal from inside that it has no handler for.
    _signal.signal(_signal.SIGINT, _signal.SIG_DFL)
    for number in (_signal.SIGCHLD, *(() if duties.is_init else (_signal.SIGTERM, _signal.SIGHUP, _signal.SIGINT))):
        _signal.signal(number, lambda *_: None)
    _signal.pthread_sigmask(_signal.SIG_UNBLOCK, [_signal.SIGTERM])
    poll = select.poll()
    poll.register(status_fd, 0)
    poll.register(wakeups, select.POLLIN)
    if listener is not None:
        poll.register(listener, select.POLLIN)

    while True:
        pid, status = os.waitpid(-1, os.WNOHANG)
        if pid and os.WIFSTOPPED(status):
            tracing.resume(pid, status, duties.answer_traced)
        elif pid == child:
            return status
        for fd, events in poll.poll(0 if pid else None):
            if fd == status_fd or (fd == wakeups and set(os.read(fd, 4096)) != {_signal.SIGCHLD}):
                return SIGKILL
            if fd == listener and events & select.POLLIN:
                listening.answer(fd, duties.answer)
            elif fd == listener:
                poll.unregister(fd)


def has_children(flags: int = 0) -> bool:
    """Reaps those that have ended, unless `flags` say not to."""
    try:
        while os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | flags) and not flags:
            pass
    except ChildProcessError:
        return False
    return True


def end_descendants() -> None:
    """Orphans come to this process, so killing its children until it has none reaches every generation."""
    while has_children():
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
