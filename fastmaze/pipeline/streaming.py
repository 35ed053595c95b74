"""`solve_files`: feed an executor chunks of files, and yield the records as they come."""

from __future__ import annotations  # or `inspect.signature` would look up the names for mypy

import os
from collections.abc import Generator, Iterable, Iterator, Mapping
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import suppress
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

from fastmaze.pipeline.jobs import (
    Job,
    Options,
    Record,
    as_job,
    check_together,
    located,
    without_defaults,
)
from fastmaze.pipeline.worker import fatal_record, solve_chunk

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from fastmaze.grid.ends import CellLike, CellsLike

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
) -> Generator[Record]:
    """Yield a record for each job, with at most `window` chunks sent and not yet yielded."""
    if executor is None:
        for job in jobs:
            yield from solve_chunk([job], options)
        return
    pending: dict[Future[list[Record]], list[Job]] = {}
    finished: SimpleQueue[Future[list[Record]]] = SimpleQueue()
    suspects: list[Job] = []

    def send(chunk: list[Job]) -> None:
        future = executor.submit(solve_chunk, chunk, options)
        pending[future] = chunk
        future.add_done_callback(finished.put)

    def collect(most_left: int) -> Iterator[Record]:
        """Dask blames all that a dead worker held, so each of those files is tried again alone."""
        while len(pending) > most_left or not finished.empty() or suspects:
            if alone := not pending:
                send([suspects.pop()])
            future = finished.get()
            chunk = pending.pop(future)
            if type(future.exception()).__name__ != "KilledWorker":
                yield from future.result()
            elif alone:
                yield fatal_record(chunk[0], options)
            else:
                suspects.extend(chunk)

    try:
        for chunk in _chunks(jobs):
            send(chunk)
            yield from collect(window - 1)
        yield from collect(0)
    except BrokenExecutor:
        pending.clear()  # the executor is failing them, and a cancelled one would upset it
        raise
    finally:
        for future in pending:
            future.cancel()


def solve_files(
    files: Iterable[str | os.PathLike[str] | Mapping[str, Any]],
    *,
    start: CellLike | str | None = None,
    goal: CellsLike | str | None = None,
    start_xy: ArrayLike | None = None,
    goal_xy: ArrayLike | None = None,
    approach: bool = False,
    radius: float | None = None,
    terrain: bool = False,
    cut_corners: bool = False,
    volume: bool = False,
    wall: float | str | None = None,
    light_walls: bool | None = None,
    open_margin: bool | None = None,
    threshold: int | None = None,
    dfs: bool = False,
    diagonal: bool = False,
    costs: ArrayLike | os.PathLike[str] | None = None,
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
    options.update(light_walls=light_walls, open_margin=open_margin, threshold=threshold)
    options.update(start_xy=start_xy, goal_xy=goal_xy, approach=approach, radius=radius)
    options.update(terrain=terrain, cut_corners=cut_corners, volume=volume)
    options = located(without_defaults({**options, "cells": cells}))
    check_together(options)
    return stream(map(as_job, files), options, executor)
