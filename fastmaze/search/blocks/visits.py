"""What a worker does with one block. It reads the block, and floods it from its rim.

The *rim* is the ring of cells just outside a block, and its *edges* are the ring just inside. Both
are four arrays, top, bottom, left and right, each of two rows: costs, NaN on walls, and totals.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastmaze.grid import stores
from fastmaze.grid.ends import Cell, EndOnWallError, locate_all
from fastmaze.grid.terrain import WALLS, Terrain, copy_walled, float_dtype
from fastmaze.kernels.support.protocol import Query
from fastmaze.runtime.threads import by_default
from fastmaze.search import run
from fastmaze.search.floods import NO_WORDS

Cells = NDArray[np.int64]
Sides = list[NDArray[np.float64]]
Best = tuple[float, float, Cell]  # how far a cell is from what is sought, its total, and the cell

RIM: tuple[Any, ...] = (
    np.s_[0, :],
    np.s_[-1, :],
    np.s_[:, 0],
    np.s_[:, -1],
)  # of a block with its rim
NOTHING: Best = math.inf, math.inf, (0, 0)


class Block(NamedTuple):
    """A block, and all that a worker needs to flood it."""

    rules: Terrain
    store: Any
    part: stores.Area  # of the store; another than `area`, if the store is only this block
    area: stores.Area
    rim: Sides
    sources: Cells
    limit: float
    lift: int

    @property
    def corner(self) -> Cell:
        """The first cell of the rim."""
        return self.area[0].start - 1, self.area[1].start - 1


class Report(NamedTuple):
    edges: Sides
    spills: list[NDArray[np.float64]]  # the totals of the rim where they improved, else inf
    best: Best


def _prepared(block: Block) -> tuple[Any, NDArray[Any], Query]:
    values = stores.read(block.store, block.part)
    shape = values.shape[0] + 2, values.shape[1] + 2
    costs = np.empty(shape, float_dtype(values.dtype))
    copy_walled(values, block.rules.nodata, costs[1:-1, 1:-1])
    cells, totals = [block.sources - block.corner], [np.zeros(len(block.sources))]
    rows, cols = np.broadcast_arrays(*np.ogrid[: shape[0], : shape[1]])
    for side, (its_costs, its_totals) in zip(RIM, block.rim, strict=True):
        costs[side], is_reached = its_costs, its_totals < np.inf
        cells.append(np.column_stack([rows[side][is_reached], cols[side][is_reached]]))
        totals.append(its_totals[is_reached])
    with by_default(1):
        terrain = block.rules.with_costs(costs, block.corner)
    sources = locate_all(terrain.plane, np.concatenate(cells))
    if sources.min(initial=0) < 0:
        if (bad := sources.argmin()) >= len(block.sources):
            raise ValueError("the costs changed while they were being searched")
        raise on_wall("source", tuple(block.sources[bad].tolist()))
    return (
        terrain,
        costs,
        Query(sources, np.concatenate(totals), NO_WORDS, block.limit, run.NO_FLOATS),
    )


def on_wall(name: str, cell: Any) -> EndOnWallError:
    return EndOnWallError(f"{name} {cell} is on a wall: {WALLS}")


def _flooded(block: Block) -> tuple[NDArray[Any], NDArray[np.float64]]:
    terrain, costs, query = _prepared(block)
    field = np.empty(terrain.shape)
    if query.sources.size:
        moves = terrain.moves._replace(lift=block.lift)
        run.flood(terrain, "field", moves, query._replace(field=field.ravel()), 1)
    else:
        field.fill(np.inf)
    return costs, field


def _best_of(totals: NDArray[np.float64], corner: Cell, goals: Cells, near: Any) -> Best:
    """Return the cheapest of the goals; or if none is reached, the cell closest to `near`."""
    cells = goals - corner
    cells, gaps = cells[totals[*cells.T] < np.inf], np.zeros(1)
    if not len(cells) and near:
        (goal, sizes), is_reached = near, totals < np.inf
        down, across = (
            np.square((np.arange(n) + first - at) * size)
            for n, first, at, size in zip(totals.shape, corner, goal, sizes, strict=True)
        )
        squares = np.where(is_reached, down[:, None] + across, np.inf)
        gaps = squares.min(keepdims=True)
        cells = np.argwhere(is_reached & (squares == gaps))
    if not len(cells):
        return NOTHING
    row, col = cells[np.lexsort([*cells.T[::-1], totals[*cells.T]])[0]].tolist()
    return gaps.item(), totals.item(row, col), (corner[0] + row, corner[1] + col)


def visit(block: Block, goals: Cells, near: Any) -> Report:
    """`near` is None, or a cell and the size of cells there."""
    costs, field = _flooded(block)
    inner = np.s_[1:-1, 1:-1]
    edges = [np.array([costs[inner][side], field[inner][side]], np.float64) for side in RIM]
    spills = [
        np.where(field[side] < given[1], field[side], np.inf)
        for side, given in zip(RIM, block.rim, strict=True)
    ]
    corner = block.area[0].start, block.area[1].start
    return Report(edges, spills, _best_of(field[inner], corner, goals, near))


def write(block: Block | None, out: Any, area: stores.Area, dtype: np.dtype[Any]) -> Any:
    """Write a block's totals, or with no `out` return them. No block means that none is reached."""
    if block:
        totals = _flooded(block)[1][1:-1, 1:-1]
    else:
        totals = np.full([side.stop - side.start for side in area], np.inf, dtype)
    totals = narrowed(totals, dtype)
    if out is None:
        return totals
    out[area] = totals
    return None


def narrowed(totals: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    try:
        with np.errstate(over="raise"):
            return totals.astype(dtype, copy=False)
    except FloatingPointError:
        raise ValueError(f"a total is too large for {dtype}: make out float64") from None


def walk_back(block: Block, goal: Cell) -> tuple[Cells, NDArray[np.float64]]:
    """Return the cells and their costs from `goal` back to a source, or to the first on the rim."""
    terrain, costs, query = _prepared(block)
    goals = locate_all(terrain.plane, np.array([goal]) - block.corner)
    route = run.flood(terrain, "shortest", terrain.moves, query._replace(goals=goals), 1)
    if not route:
        raise ValueError("the costs changed while they were being searched")
    cells = route.cells[::-1].astype(np.int64)
    on_rim = np.flatnonzero(((cells == 0) | (cells + 1 == terrain.shape)).any(axis=1))
    cells = cells[: on_rim[0] + 1] if len(on_rim) else cells
    return cells + block.corner, costs[*cells.T].astype(np.float64)
