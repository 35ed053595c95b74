"""The searches that give a value for every cell."""

import math
import numbers
from concurrent.futures import Executor
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastmaze.grid.costs import plain_moves
from fastmaze.grid.ends import CellsLike, is_plain_cell
from fastmaze.grid.plane import bands
from fastmaze.kernels.steps import labels
from fastmaze.kernels.support import fused
from fastmaze.kernels.support.layout import MARGIN, layer_rows
from fastmaze.maze import MazeLike
from fastmaze.runtime import memory
from fastmaze.runtime.threads import map_in_threads, worker_count
from fastmaze.search import floods, outputs, run
from fastmaze.search.grounds import searches_on
from fastmaze.search.plan import Ground

_CELLS_A_THREAD = 1 << 20  # a smaller share does not repay starting a thread


def checked_limit(limit: Any) -> float:
    if limit is None:
        return math.inf
    if not isinstance(limit, numbers.Real) or not float(limit) >= 0:
        raise ValueError(f"limit must be a number from 0 up, or None, not {limit!r}")
    return float(limit)


def distances(
    maze: Ground,
    sources: CellsLike,
    *,
    diagonal: bool = False,
    costs: ArrayLike | None = None,
    limit: float | None = None,
    out: Any = None,
    workers: int | None = None,
    executor: Executor | None = None,
) -> NDArray[Any]:
    """Return the cost of reaching each cell from the nearest of `sources`: cells, or a mask.

    Walls, unreachable cells and cells past `limit` hold the dtype's largest value. With
    `diagonal` or `costs`, as in `shortest_path`, the dtype is float64 and that value is inf.
    For a `Terrain`, `out` may be float32 or float64, and any array that can be sliced.

    >>> distances([[1, 1, 1], [1, 0, 1]], (1, 0), limit=3).tolist()
    [[1, 2, 3], [0, 2147483647, 2147483647]]
    """
    workers = None if workers is None else worker_count(workers)
    is_plain = diagonal is False and costs is limit is out is executor is None
    if is_plain and is_plain_cell(sources):
        is_near = 0 <= sources[0] | sources[1] <= fused.MAX_SIDE
        if is_near and (tiny := run.tiny_field("field", maze, *sources)):
            return tiny[0]
    searches, limit = searches_on(maze, executor), checked_limit(limit)
    return searches.distances(maze, sources, plain_moves(diagonal), costs, limit, out, workers)


def components(
    maze: MazeLike, *, out: NDArray[Any] | None = None, workers: int | None = None
) -> tuple[NDArray[Any], int]:
    """Return a label for each cell, and the count of labels.

    Cells joined by their sides share a label. Labels count up from 1 in raster order, and
    walls are 0.

    >>> labels, count = components([[1, 0, 1], [0, 1, 1]])
    >>> labels.tolist(), count
    ([[1, 0, 2], [0, 2, 2]], 2)
    """
    workers = None if workers is None else worker_count(workers)
    if out is None and (tiny := run.tiny_field(None, maze)):
        return tiny
    ground = searches_on(maze).packed(maze, workers)
    grid, cells = ground.plane.grid, math.prod(ground.shape)
    road, pitch, layer = grid.road, grid.pitch, layer_rows(grid) * grid.pitch
    stride, first = layer or pitch, layer or MARGIN * pitch  # threads share out layers, or rows
    threads, count = min(worker_count(workers), cells // _CELLS_A_THREAD + 1), ground.shape[0]
    spans = [
        (first + part.start * stride, first + part.stop * stride)
        for part in bands((count, 1), -(-count // threads))
    ]
    *first_runs, runs = accumulate((labels.count_runs(road, *span) for span in spans), initial=0)
    parts = [(*span, first) for span, first in zip(spans, first_runs, strict=True)]

    dtype = floods.count_dtype(ground.shape)
    memory.require((runs + (cells if out is None else 0)) * dtype.itemsize, "labelling")
    out = outputs.given_or_new(out, ground.shape, dtype, "the labels")
    parents = np.empty(runs, dtype)

    def join(part: tuple[int, int, int]) -> None:
        first_word, end_word, first_run = part
        labels.join_band(road, pitch, *part, parents)
        if layer:
            first_run += labels.count_runs(road, first_word, first_word + layer)
            labels.join_seam(road, layer, first_word + layer, end_word, first_run, parents)

    map_in_threads(join, parts, threads)
    for first_word, _, first_run in parts[1:]:
        labels.join_seam(road, stride, first_word, first_word + stride, first_run, parents)
    count = labels.number_roots(parents)
    with outputs.flattened(out) as flat:
        map_in_threads(lambda band: labels.paint_band(grid, *band, parents, flat), parts, threads)
    return out, count
