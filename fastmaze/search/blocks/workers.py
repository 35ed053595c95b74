"""Where blocks are visited: on our own threads or on any executor, and what can travel there."""

import contextlib
import math
import pickle
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from typing import Any

import numpy as np

from fastmaze.grid import stores
from fastmaze.runtime.threads import worker_count

Task = tuple[
    Any, Callable[..., Any], tuple[Any, ...]
]  # a name for it, a function and its arguments

_HANDLE_BYTES = 1 << 20  # a store that pickles to more has its cells in it
_WAIT_SECONDS = 0.2  # Ctrl-C gets in between waits, on any system


class Workers:
    def __init__(self, executor: Executor, width: float) -> None:
        self._executor, self.width = executor, width
        self.share_memory = isinstance(executor, ThreadPoolExecutor)

    def can_reach(self, store: Any) -> bool:
        """Say whether the workers can be sent a store. If not, its blocks are sent instead."""
        if self.share_memory:
            return True
        buffers: list[Any] = []
        try:
            size = len(pickle.dumps(store, 5, buffer_callback=buffers.append))
        except TypeError, AttributeError, pickle.PicklingError:
            return False
        size += sum(buffer.raw().nbytes for buffer in buffers)
        return size < _HANDLE_BYTES and not isinstance(store, np.ndarray)

    def call(self, function: Callable[..., Any], *given: Any) -> Any:
        tasks = iter([(None, function, given)])
        ((_, result),) = self.run(lambda: tasks)
        return result

    def run(self, more: Callable[[], Iterable[Task]]) -> Iterator[tuple[Any, Any]]:
        """Yield the names and results of tasks. `more` is asked for others after each."""
        pending: dict[Future[Any], Any] = {}
        try:
            while True:
                tasks = iter(more())
                while len(pending) < self.width and (task := next(tasks, None)):
                    name, function, given = task
                    pending[self._executor.submit(function, *given)] = name
                if not pending:
                    return
                for future in wait(pending, _WAIT_SECONDS, FIRST_COMPLETED).done:
                    yield pending.pop(future), future.result()
        finally:
            for future in pending:
                future.cancel()
            if self.share_memory:  # none may write once the caller has gone on
                wait(pending)


@contextlib.contextmanager
def hired(executor: Executor | None, workers: int | None) -> Iterator[Workers]:
    """With an executor, `workers` is the most blocks that it has at once."""
    if executor is None:
        with ThreadPoolExecutor(worker_count(workers)) as pool:
            yield Workers(pool, worker_count(workers))
    elif isinstance(executor, Executor):
        yield Workers(executor, math.inf if workers is None else worker_count(workers))
    else:
        raise TypeError(
            f"executor must be a concurrent.futures.Executor, not {type(executor).__name__}; "
            "for Dask, pass client.get_executor(pure=False)"
        )


class OneAtATime:
    """A store that threads write in turn."""

    def __init__(self, store: Any) -> None:
        self._store, self._lock = store, threading.Lock()

    def __setitem__(self, area: stores.Area, values: Any) -> None:
        with self._lock:
            self._store[area] = values
