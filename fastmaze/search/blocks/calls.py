"""The field and the route of a terrain, by blocks."""

import contextlib
import math
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from functools import partial
from itertools import chain, count, product
from typing import Any

import numpy as np

from fastmaze.grid import stores
from fastmaze.grid.ends import Cell
from fastmaze.grid.terrain import Terrain, copy_walled, float_dtype
from fastmaze.kernels.weighted.prices import ACROSS, DOWN, SLANT
from fastmaze.route import Route
from fastmaze.runtime import memory, reporting
from fastmaze.search.blocks import visits
from fastmaze.search.blocks.front import Front, Place, Tiling
from fastmaze.search.blocks.visits import Block, Cells, Memo, Report
from fastmaze.search.blocks.workers import OneAtATime, Task, Workers, hired

SIDE = 1024  # of a block, unless a store's chunks ask for another: its totals then stay in cache
_MOST_SIDE = 4096
_MOST_WRITTEN, _MOST_RETURNED = 512, 8  # blocks at once; the second, if workers cannot write them
_MEMO_BYTES = 640 << 20  # on our own threads, blocks on the front are kept while they fit in this
_WINDING_VISITS = 16  # for each block; after more, start again with larger blocks
_GROWTH = 4  # of their sides
_BYTES_A_CELL = 32  # that a visit may take
_NO_CELLS = np.empty((0, 2), np.int64)


def _side(read: int, written: int) -> int:
    """Return a multiple of both chunks' sides, or if that is too long, of the one written."""
    unit = next(n for n in (math.lcm(read, written), written, read, 1) if n <= _MOST_SIDE)
    return unit * max(1, round(SIDE / unit))


class _WindingError(Exception):
    """Routes cross between blocks so often that larger ones would be much faster."""


def _with_blocks_that_grow(
    attempt: Callable[[Workers, int], Any], threads: int | None, executor: Executor | None
) -> Any:
    """Winding ground has few blocks ready at once, and only our own threads can keep them."""
    for scale in (_GROWTH**times for times in count()):
        with contextlib.suppress(_WindingError), hired(executor, threads) as workers:
            return attempt(workers, scale)
        if not workers.share_memory:
            executor = threads = None


class _Search:
    def __init__(
        self,
        terrain: Terrain,
        sources: Cells,
        limit: float,
        workers: Workers,
        scale: int,
        out: Any = None,
    ) -> None:
        """Without an `out` to fill, it is for a route, whose totals must always rise."""
        written = (1, 1) if out is None else stores.chunk_shape(out)
        down, across = (
            scale * side
            for side in map(_side, stores.chunk_shape(terrain.store), written, strict=True)
        )
        self.terrain, self.workers, self._lift = terrain, workers, int(out is None)
        self.tiling = Tiling(terrain.shape, (down, across))
        self._sources = self.tiling.grouped(sources)
        self.front = Front(self.tiling, list(self._sources), limit)
        self._is_reachable = workers.can_reach(terrain.store)
        room = min(_MEMO_BYTES, memory.available_bytes() // 4) if workers.share_memory else 0
        cells = math.prod(
            min(side, whole) + 2 for side, whole in zip((down, across), terrain.shape, strict=True)
        )
        dtype = float_dtype(terrain.store.dtype)
        self._unmade = (Memo(cells, dtype) for _ in range(room // (cells * (8 + dtype.itemsize))))
        self._spare: list[Memo] = []
        self._memos: dict[Place, Memo] = {}
        larger = math.prod(map(min, (_GROWTH * down, _GROWTH * across), terrain.shape, strict=True))
        self._may_grow = _BYTES_A_CELL * larger * min(workers.width, 4) < memory.available_bytes()
        self._visits = 0

    def block(self, place: Place) -> Block:
        store, area = self.terrain.store, self.tiling.area(place)
        rules: dict[str, Any] = {
            "diagonal": self.terrain.diagonal,
            "cut_corners": self.terrain.cut_corners,
        }
        rules["spacing"] = self.terrain.spacing_of(area[0].start - 1, area[0].stop + 1)
        store, part = (
            (store, area) if self._is_reachable else (stores.read(store, area), np.s_[:, :])
        )
        given = self.front.rim(place), self._sources.get(place, _NO_CELLS), self.front.limit
        return Block(
            rules,
            self.terrain.nodata,
            store,
            part,
            area,
            *given,
            self._lift,
            self._memos.get(place),
        )

    def visits(self, goals: dict[Place, Cells], near: Any = None) -> Iterator[Task]:
        if self._may_grow and self._visits > _WINDING_VISITS * (len(self.front.edges) + 1):
            if self.front.is_idle:  # or a write that cannot be cancelled might land too late
                raise _WindingError
            return
        for place in self.front.ready():
            self._visits += 1
            if place not in self._memos and (
                memo := self._spare.pop() if self._spare else next(self._unmade, None)
            ):
                self._memos[place] = memo
            block = self.block(place)
            yield place, visits.visit, (block, goals.get(place, _NO_CELLS), near)

    def release(self, place: Place) -> None:
        if memo := self._memos.pop(place, None):
            memo.is_filled = False
            self._spare.append(memo)


def _writer(out: Any, tiling: Tiling, workers: Workers) -> Any:
    """Return `out` as workers can safely write it, or None if they cannot."""
    parts = zip(tiling.sides, stores.chunk_shape(out), tiling.shape, strict=True)
    is_aligned = all(side % chunk == 0 or side >= whole for side, chunk, whole in parts)
    is_safe = is_aligned and stores.takes_many_writers(out)
    if workers.share_memory:
        return out if is_safe else OneAtATime(out)
    if not (is_safe and workers.can_reach(out)):
        return None
    out[:1, :1] = np.nan
    workers.call(visits.probe, out)  # they may have been sent a copy
    return None if np.isnan(stores.read(out, np.s_[:1, :1])).all() else out


def _fill(
    terrain: Terrain, sources: Cells, limit: float, out: Any, workers: Workers, scale: int
) -> None:
    """Write each block once the front has left it behind, and last those that it never reached."""
    out, dtype = stores.unmapped(out), np.dtype(out.dtype)
    search = _Search(terrain, sources, limit, workers, scale, out)
    tiling, front, target = search.tiling, search.front, _writer(out, search.tiling, workers)
    most_writes = _MOST_RETURNED if target is None else _MOST_WRITTEN
    places: Iterator[Any] = product(*map(range, tiling.counts))

    def writes(blocks: Iterator[tuple[Place, Block | None]]) -> Iterator[Task]:
        while len(front.writing) < most_writes and (pair := next(blocks, None)):
            front.writing.add(pair[0])
            yield pair[0], visits.write, (pair[1], target, tiling.area(pair[0]), dtype)

    def spread() -> Iterator[Task]:
        yield from writes((place, search.block(place)) for place in front.ripe())
        yield from search.visits({})

    def finish() -> Iterator[Task]:
        return writes((place, None) for place in places if place not in front.edges)

    written = set()
    for place, result in chain(workers.run(spread), workers.run(finish)):
        if isinstance(result, Report):
            front.take(place, result)
            continue
        if target is None:
            out[tiling.area(place)] = result
        front.writing.remove(place)
        search.release(place)
        written.add(place)
        reporting.report("Searching", len(written) / math.prod(tiling.counts))


def fill(
    terrain: Terrain,
    sources: Cells,
    limit: float,
    out: Any,
    threads: int | None,
    executor: Executor | None,
) -> None:
    _with_blocks_that_grow(partial(_fill, terrain, sources, limit, out), threads, executor)


def _check_is_road(terrain: Terrain, cell: Cell, name: str) -> None:
    cost, area = np.empty((1, 1)), tuple(slice(at, at + 1) for at in cell)
    copy_walled(stores.read(terrain.store, area), terrain.nodata, cost)
    if not cost < np.inf:
        raise visits.on_wall(name, cell)


def _total(terrain: Terrain, cells: Cells, costs: Any) -> float:
    """Add up a route in the order of a flood."""
    down, across = np.diff(cells, axis=0).T != 0
    axes = np.where(down & across, SLANT, np.where(down, DOWN, ACROSS))
    rows, lengths = cells[:, 0] * (len(terrain.half_lengths) > 1), terrain.half_lengths
    halves = costs[:-1] * lengths[rows[:-1], axes], costs[1:] * lengths[rows[1:], axes]
    return np.append(0.0, np.column_stack(halves)).cumsum().item(-1)


def route(
    terrain: Terrain,
    start: Cell,
    goals: Cells,
    threads: int | None = None,
    executor: Executor | None = None,
    *,
    needs_road: bool = False,
    approaches: bool = False,
) -> Route | None:
    """Return the route to the cheapest of `goals`, which are inside the grid like `start`."""
    goal = goals.item(0, 0), goals.item(0, 1)
    _check_is_road(terrain, start, "start")
    if needs_road:
        _check_is_road(terrain, goal, "goal")
    sizes = terrain.spacing_of(goal[0], goal[0] + 1).ravel()
    near = (goal, sizes / sizes.max()) if approaches else None

    def seek(workers: Workers, scale: int) -> list[Any]:
        """Return the route's cells and costs in each block, from the goal back."""
        search = _Search(terrain, np.array([start]), math.inf, workers, scale)
        for place, report in workers.run(
            partial(search.visits, search.tiling.grouped(goals), near)
        ):
            search.front.take(place, report)
            for ripe in search.front.ripe():
                search.release(ripe)
            reporting.report("Searching", len(search.front.edges) / math.prod(search.tiling.counts))
        _, total, cell = search.front.best
        pieces: list[Any] = []
        while total < math.inf and (not pieces or cell != start):
            block = search.block(search.tiling.place_of(cell))
            cells, costs = workers.call(visits.walk_back, block._replace(memo=None), cell)
            pieces.append((cells[bool(pieces) :], costs[bool(pieces) :]))
            cell = cells.item(-1, 0), cells.item(-1, 1)
        return pieces

    if not (pieces := _with_blocks_that_grow(seek, threads, executor)):
        return None
    cells, costs = (np.concatenate(parts)[::-1] for parts in zip(*pieces, strict=True))
    return Route(np.ascontiguousarray(cells, np.int32), _total(terrain, cells, costs))
