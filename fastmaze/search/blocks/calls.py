"""The field and the route of a terrain, by blocks."""

import math
from collections.abc import Iterator
from concurrent.futures import Executor
from itertools import product
from typing import Any

import numpy as np

from fastmaze.grid import stores
from fastmaze.grid.ends import Cell
from fastmaze.grid.terrain import Terrain, copy_walled
from fastmaze.kernels.weighted.prices import ACROSS, DOWN, SLANT
from fastmaze.route import Route
from fastmaze.runtime import reporting
from fastmaze.search.blocks import visits
from fastmaze.search.blocks.front import Front, Place, Tiling
from fastmaze.search.blocks.visits import Block, Cells
from fastmaze.search.blocks.workers import OneAtATime, Task, Workers, hired

SIDE = 1024  # of a block, unless a store's chunks ask for another: its totals then stay in cache
_MOST_SIDE = 4096
_MOST_RETURNED = 8  # blocks on their way back, where the workers cannot write them
_NO_CELLS = np.empty((0, 2), np.int64)


def _side(read: int, written: int) -> int:
    """Return a multiple of both chunks' sides, or if that is too long, of the one written."""
    unit = next(n for n in (math.lcm(read, written), written, read, 1) if n <= _MOST_SIDE)
    return unit * max(1, round(SIDE / unit))


class _Search:
    def __init__(
        self, terrain: Terrain, sources: Cells, workers: Workers, lift: int, out: Any = None
    ) -> None:
        chunks = (
            stores.chunk_shape(terrain.store),
            (1, 1) if out is None else stores.chunk_shape(out),
        )
        down, across = map(_side, *chunks)
        self.terrain, self.tiling, self.workers = (
            terrain,
            Tiling(terrain.shape, (down, across)),
            workers,
        )
        self._sources, self._lift = self.tiling.grouped(sources), lift
        self._is_reachable = workers.can_reach(terrain.store)

    def block(self, place: Place) -> Block:
        store, area = self.terrain.store, self.tiling.area(place)
        rules = self.terrain.rules_for_rows(area[0].start - 1, area[0].stop + 1)
        store, part = (
            (store, area) if self._is_reachable else (stores.read(store, area), np.s_[:, :])
        )
        sources = self._sources.get(place, _NO_CELLS)
        return Block(
            rules, store, part, area, self.front.rim(place), sources, self.front.limit, self._lift
        )

    def settle(self, limit: float, goals: Cells = _NO_CELLS, near: Any = None) -> None:
        """Visit blocks until all edges within the limit, and up to the best goal, are final."""
        front = self.front = Front(self.tiling, list(self._sources), limit)
        grouped = self.tiling.grouped(goals)

        def tasks() -> Iterator[Task]:
            for place in front.ready():
                yield place, visits.visit, (self.block(place), grouped.get(place, _NO_CELLS), near)

        for place, report in self.workers.run(tasks):
            front.take(place, report)
            reporting.report("Searching", len(front.edges) / math.prod(self.tiling.counts))


def _writer(out: Any, tiling: Tiling, workers: Workers) -> Any:
    """Return `out` as workers can safely write it, or None if they cannot."""
    parts = zip(tiling.sides, stores.chunk_shape(out), tiling.shape, strict=True)
    is_aligned = all(side % chunk == 0 or side >= whole for side, chunk, whole in parts)
    is_safe = is_aligned and stores.takes_many_writers(out)
    if workers.share_memory:
        return out if is_safe else OneAtATime(out)
    return out if is_safe and workers.can_reach(out) else None


def fill(
    terrain: Terrain,
    sources: Cells,
    limit: float,
    out: Any,
    threads: int | None,
    executor: Executor | None,
) -> None:
    """Settle the edges, and then flood each block once more to write it."""
    out, dtype = stores.unmapped(out), np.dtype(out.dtype)
    with hired(executor, threads) as workers:
        search = _Search(terrain, sources, workers, 0, out)
        search.settle(limit)
        tiling = search.tiling

        def write(places: list[Any], target: Any) -> None:
            blocks = (search.block(p) if p in search.front.edges else None for p in places)
            tasks = (
                (area, visits.write, (block, target, area, dtype))
                for area, block in zip(map(tiling.area, places), blocks, strict=True)
            )
            most = _MOST_RETURNED if target is None or terrain.is_held else 64 * _MOST_RETURNED
            for done, (area, totals) in enumerate(workers.run(lambda: tasks, most), 1):
                if target is None:
                    out[area] = totals
                reporting.report("Writing", done / len(places))

        places, target = list(product(*map(range, tiling.counts))), _writer(out, tiling, workers)
        if target is not None and not workers.share_memory:
            out[:1, :1] = np.nan  # if this stays, the workers write to copies of their own
            write(places[:1], target)
            target = None if np.isnan(stores.read(out, np.s_[:1, :1])).all() else target
        write(places, target)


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
    sizes = terrain.half_lengths[min(goal[0], len(terrain.half_lengths) - 1), [DOWN, ACROSS]]
    with hired(executor, threads) as workers:
        search = _Search(terrain, np.array([start]), workers, 1)
        search.settle(math.inf, goals, (goal, sizes / sizes.max()) if approaches else None)
        _, total, cell = search.front.best
        if total == math.inf:
            return None
        pieces: list[Any] = []
        while not pieces or cell != start:
            block = search.block(search.tiling.place_of(cell))
            tasks = iter([(None, visits.walk_back, (block, cell))])
            ((_, (cells, costs)),) = workers.run(lambda tasks=tasks: tasks)  # type: ignore[misc]
            pieces.append((cells[bool(pieces) :], costs[bool(pieces) :]))
            cell = cells.item(-1, 0), cells.item(-1, 1)
    cells, costs = (np.concatenate(parts)[::-1] for parts in zip(*pieces, strict=True))
    return Route(np.ascontiguousarray(cells, np.int32), _total(terrain, cells, costs))
