"""The searches that give a value for every cell."""

import math
import numbers
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from itertools import accumulate
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from fastmaze.grid import stores
from fastmaze.grid.costs import plain_moves
from fastmaze.grid.ends import Cell, CellsLike, locate, locate_all, some_cells
from fastmaze.grid.plane import Shape, bands
from fastmaze.grid.terrain import Terrain
from fastmaze.grid.volume import Volume
from fastmaze.kernels.steps import labels
from fastmaze.kernels.support import fused
from fastmaze.kernels.support.layout import MARGIN, Words, layer_rows
from fastmaze.maze import Maze, MazeLike, as_maze
from fastmaze.runtime import memory
from fastmaze.runtime.threads import map_in_threads, worker_count
from fastmaze.search import floods, run, volumes
from fastmaze.search.blocks import calls
from fastmaze.search.blocks.visits import narrowed
from fastmaze.search.plan import Ground, as_ground, is_by_blocks, moves_on

_CELLS_A_THREAD = 1 << 20  # a smaller share does not repay starting a thread


def _check_output(out: Any, shape: Shape, *dtypes: DTypeLike) -> None:
    if tuple(out.shape) != shape or out.dtype not in dtypes:
        names = " or ".join(np.dtype(dtype).name for dtype in dtypes)
        raise ValueError(
            f"out must have shape {shape} and dtype {names}, not {out.shape} and {out.dtype}"
        )
    if isinstance(out, np.ndarray) and not out.flags.writeable:
        raise ValueError(
            "out is read-only: pass a writable array, or a memory map in mode r+ or w+"
        )


def _output(out: Any, maze: Any, dtype: DTypeLike, purpose: str) -> NDArray[Any]:
    """Check the caller's `out`, or allocate one."""
    if out is None:
        return memory.allocate(maze.shape, dtype, purpose)
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out must be a numpy array, not {type(out).__name__}")
    _check_output(out, maze.shape, dtype)
    return out


@contextmanager
def _flattened(out: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """Give `out` as the flat array that kernels write, through a copy if its layout differs."""
    if out.flags.c_contiguous and out.flags.aligned:
        yield np.asarray(out).reshape(-1)
    else:
        flat = memory.allocate(out.size, out.dtype, "a C-ordered copy of out")
        yield flat
        out[...] = flat.reshape(out.shape)


def _locate_sources(maze: Maze, sources: Any) -> Words:
    cells = some_cells(sources, maze.shape, "source")
    positions = locate_all(maze.plane, cells)
    if positions.min() < 0:
        locate(maze.plane, cells[positions.argmin()], "source")
    return positions


def checked_limit(limit: Any) -> float:
    if limit is None:
        return math.inf
    if not isinstance(limit, numbers.Real) or not float(limit) >= 0:
        raise ValueError(f"limit must be a number from 0 up, or None, not {limit!r}")
    return float(limit)


def _over_terrain(
    terrain: Any, sources: Any, limit: float, out: Any, by_blocks: bool, workers: Any, executor: Any
) -> Any:
    if out is None:
        out = memory.allocate(
            terrain.shape, np.float64, "the distance field (or pass a store as out)"
        )
    if not stores.is_store(out) or not hasattr(out, "__setitem__"):
        raise TypeError(f"out must be an array that can be written, not {type(out).__name__}")
    _check_output(out, terrain.shape, np.float32, np.float64)
    if stores.are_one(terrain.store, out):
        raise ValueError("out is where the costs are kept, and they would be lost; give another")
    if by_blocks or stores.is_large_store(out):
        calls.fill(
            terrain, some_cells(sources, terrain.shape, "source"), limit, out, workers, executor
        )
        return out
    is_direct = isinstance(out, np.ndarray) and out.dtype == np.float64 and out.flags.carray
    field = np.asarray(out) if is_direct else memory.allocate(out.shape, np.float64, "the totals")
    exact = terrain.moves._replace(lift=0)
    floods.fill(terrain, exact, _locate_sources(terrain, sources), limit, field.ravel(), workers)
    if not is_direct:
        out[:, :] = narrowed(field, out.dtype)
    return out


def _is_small_cell(cell: Any) -> TypeGuard[Cell]:
    if type(cell) is not tuple or len(cell) != 2:
        return False
    return type(cell[0]) is type(cell[1]) is int and 0 <= cell[0] | cell[1] <= fused.MAX_SIDE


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
    if is_plain and _is_small_cell(sources) and (tiny := run.tiny_field("field", maze, *sources)):
        return tiny[0]
    by_blocks, limit = is_by_blocks(maze, diagonal, costs, executor), checked_limit(limit)
    if isinstance(maze, Terrain):
        return _over_terrain(maze, sources, limit, out, by_blocks, workers, executor)
    if isinstance(maze, Volume):
        out = _output(out, maze, volumes.field_dtype(maze, diagonal, costs), "the distance field")
        with _flattened(out) as flat:
            volumes.fill(maze, sources, diagonal, costs, limit, flat, workers)
        return out
    maze = as_ground(maze, workers)
    positions = _locate_sources(maze, sources)
    moves = moves_on(maze, plain_moves(diagonal), costs, workers, written=out)
    out = _output(out, maze, floods.field_dtype(maze.shape, moves), "the distance field")
    with _flattened(out) as flat:
        floods.fill(maze, moves, positions, limit, flat, workers)
    return out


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
    ground: Any = maze if isinstance(maze, Volume) else as_maze(maze, workers)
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
    out, parents = _output(out, ground, dtype, "the labels"), np.empty(runs, dtype)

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
    with _flattened(out) as flat:
        map_in_threads(lambda band: labels.paint_band(grid, *band, parents, flat), parts, threads)
    return out, count
