"""Run GIL-free kernels on Python threads, which unlike numba's own are safe in forks and pools."""

import _thread
import contextlib
import operator
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from functools import cache

from fastmaze.kernels.support.interrupts import cancel_on

_default: ContextVar[int | None] = ContextVar("workers", default=None)


@cache
def _core_count() -> int:
    """loky heeds the affinity mask, a container's quota and Windows' limit."""
    import loky

    return loky.cpu_count()


@contextlib.contextmanager
def by_default(workers: int | None) -> Iterator[None]:
    """Say what `workers=None` means: one, say, for a job that is itself one of many."""
    token = _default.set(workers)
    try:
        yield
    finally:
        _default.reset(token)


def worker_count(workers: int | None) -> int:
    """Check `workers`. None means the cores that this process may use."""
    if workers is None:
        return _default.get() or _core_count()
    if operator.index(workers) < 1:
        raise ValueError(f"workers must be at least 1, or None for every core, not {workers}")
    return operator.index(workers)


def map_in_threads[Task, Result](
    function: Callable[[Task], Result], tasks: Sequence[Task], workers: int | None
) -> list[Result]:
    """Do tasks on this thread and on helpers. Return the results, or raise the earliest error.

    Tasks that do not fit in memory side by side are run again in turn, so they must allow that.
    """
    if workers == 1 or len(tasks) < 2:
        return [function(task) for task in tasks]
    waiting, cancelled = deque(enumerate(tasks)), threading.Event()
    results: dict[int, Result] = {}
    errors: dict[int, Exception] = {}

    def work() -> None:
        with contextlib.suppress(IndexError):  # none is left
            while not errors:
                index, task = waiting.popleft()
                try:
                    results[index] = function(task)
                except MemoryError:
                    waiting.clear()
                except Exception as error:
                    errors[index] = error

    def help_out() -> None:
        cancel_on(cancelled)
        work()

    helpers = [threading.Thread(target=help_out) for _ in tasks[1 : worker_count(workers)]]
    try:
        with contextlib.suppress(RuntimeError):  # no room for a thread
            for helper in helpers:
                helper.start()
        work()
        _join(helpers)
    finally:  # after Ctrl-C, stop the kernels that are still running
        waiting.clear()
        cancelled.set()
        _join(helpers)
    if errors:
        raise errors[min(errors)]
    return [results[i] if i in results else function(task) for i, task in enumerate(tasks)]


def _join(threads: list[threading.Thread]) -> None:
    for thread in threads:
        if thread.ident:
            thread.join()


def start_helper(function: Callable[..., object], *given: object) -> None:
    """Start a thread, if there is room for one. `threading` would wait for it to begin."""
    with contextlib.suppress(RuntimeError):
        _thread.start_new_thread(function, given)


def shares(count: int, workers: int) -> list[range]:
    """Split `range(count)` for `workers` threads, finely enough to even out their loads."""
    parts = min(count, 1 if workers == 1 else 4 * workers)
    return [range(count * i // parts, count * (i + 1) // parts) for i in range(parts)]
