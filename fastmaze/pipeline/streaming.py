"""`solve_files`: feed an executor chunks of files, and yield the records as they come."""

import os
from collections.abc import Generator, Iterable, Iterator, Mapping
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from fastmaze.pipeline.jobs import (
    Job,
    Options,
    Record,
    as_job,
    check_together,
    located,
    without_defaults,
)
from fastmaze.pipeline.worker import solve_chunk

CHUNKS_IN_FLIGHT = 64
_CHUNK_FILES = 256
_CHUNK_BYTES = 1 << 20
_RAMP = 16  # a chunk holds one file more for each so many sent, so short lists spread too


def _chunks(jobs: Iterable[Job]) -> Iterator[list[Job]]:
    chunk: list[Job] = []
    size = 0
    for count, job in enumerate(jobs):
        chunk.append(job)
        with suppress(OSError, ValueError):  # the worker reports it
            size += os.stat(job.path).st_size
        if size >= _CHUNK_BYTES or len(chunk) > min(count // _RAMP, _CHUNK_FILES - 1):
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def stream(
    jobs: Iterable[Job], options: Options, executor: Executor | None, window: int = CHUNKS_IN_FLIGHT
) -> Generator[Record, None, None]:
    """Yield a record for each job, with at most `window` chunks sent and not yet yielded."""
    if executor is None:
        for job in jobs:
            yield from solve_chunk([job], options)
        return
    pending: set[Future[list[Record]]] = set()
    finished: SimpleQueue[Future[list[Record]]] = SimpleQueue()

    def collect() -> list[Record]:
        future = finished.get()
        pending.remove(future)
        return future.result()

    try:
        for chunk in _chunks(jobs):
            future = executor.submit(solve_chunk, chunk, options)
            pending.add(future)
            future.add_done_callback(finished.put)
            while len(pending) >= window or not finished.empty():
                yield from collect()
        while pending:
            yield from collect()
    except BrokenExecutor:
        pending.clear()  # the executor is failing them, and a cancelled one would upset it
        raise
    finally:
        for future in pending:
            future.cancel()


def solve_files(
    files: Iterable[Any],
    *,
    start: Any = None,
    goal: Any = None,
    wall: float | str | None = None,
    dfs: bool = False,
    diagonal: bool = False,
    costs: Any = None,
    cells: bool = False,
    executor: Executor | None = None,
) -> Iterator[Record]:
    """Solve each file, and yield its record as it finishes.

    An item of `files` is a path, or a dict of `file` and its own options. A record has `file`,
    `found`, `start`, `goal`, `cost` and `error`, which is None unless the file was bad. `costs` is
    an array or names a file. With no `executor`, files are solved in order in the calling thread.

    >>> next(solve_files(["nowhere.txt"]))["error"]  # doctest: +ELLIPSIS
    '...nowhere.txt: No such file or directory'
    """
    if isinstance(files, str | bytes | os.PathLike | Mapping):
        raise TypeError(f"files must be a list or other iterable of them, as in [{files!r}]")
    options = dict(start=start, goal=goal, wall=wall, dfs=dfs, diagonal=diagonal, costs=costs)
    options = located(without_defaults({**options, "cells": cells}))
    check_together(options)
    return stream(map(as_job, files), options, executor)
