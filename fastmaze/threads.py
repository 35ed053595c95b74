"""Run GIL-free kernels on Python threads, which unlike numba's own are safe in forks and pools."""

import operator
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from fastmaze.kernels.interrupts import cancel_on

Task = TypeVar("Task")
Result = TypeVar("Result")


def worker_count(workers: int | None) -> int:
    """Check `workers`. None means the cores that this process may use."""
    if workers is None:
        return (
            len(os.sched_getaffinity(0))
            if hasattr(os, "sched_getaffinity")
            else os.cpu_count() or 1
        )
    if operator.index(workers) < 1:
        raise ValueError(f"workers must be at least 1, or None for every core, not {workers}")
    return operator.index(workers)


def map_in_threads(
    function: Callable[[Task], Result], tasks: Sequence[Task], workers: int
) -> list[Result]:
    """Return the results in order. The first error, or Ctrl-C, stops the kernels still running."""
    if workers == 1 or len(tasks) < 2:
        return [function(task) for task in tasks]
    cancelled = threading.Event()
    with ThreadPoolExecutor(workers, initializer=cancel_on, initargs=(cancelled,)) as pool:
        try:
            return list(pool.map(function, tasks))
        finally:
            cancelled.set()
            pool.shutdown(cancel_futures=True)


def shares(count: int, workers: int) -> list[range]:
    """Split `range(count)` for `workers` threads, finely enough to even out their loads."""
    parts = min(count, 1 if workers == 1 else 4 * workers)
    return [range(count * i // parts, count * (i + 1) // parts) for i in range(parts)]
