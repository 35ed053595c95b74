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
from fastmaze.grid.terrain import WALLS, BadCostError, Terrain, copy_walled, float_dtype
from fastmaze.kernels.support.protocol import Query
from fastmaze.runtime.threads import by_default
from fastmaze.search import run
from fastmaze.search.engine import NO_WORDS

Cells = NDArray[np.int64]
Sides = list[NDArray[np.float64]]
Best = tuple[float, float, Cell]  # how far a cell is from what is sought, its total, and the cell

RIM: tuple[Any, ...] = (
    np.s_[0, :],
    np.s_[-1, :],
    np.s_[:, 0],
    np.s_[:, -1],
)  # of a block with its rim
INNER = np.s_[1:-1, 1:-1]
NOTHING: Best = math.inf, math.inf, (0, 0)


class Memo:
    """A block's costs and totals, with its rim's. It only saves the next visit time.

    Its memory passes from block to block, since taking it anew would leave it in pieces.
    """

    def __init__(self, cells: int, dtype: np.dtype[Any]) -> None:
        self._rooms, self.is_filled = (np.empty(cells, dtype), np.empty(cells)), False

    def arrays(self, shape: tuple[int, int]) -> list[NDArray[Any]]:
        return [room[: shape[0] * shape[1]].reshape(shape) for room in self._rooms]


class Block(NamedTuple):
    """A block, and all that a worker needs to flood it."""

    rules: dict[str, Any]  # for a `Terrain` of the block and its rim
    nodata: Any
    store: Any
    part: stores.Area  # of the store; another than `area`, if the store is only this block
    area: stores.Area
    rim: Sides
    sources: Cells
    limit: float
    lift: int
    memo: Memo | None

    @property
    def shape(self) -> tuple[int, int]:
        """With the rim."""
        return self.rim[-1].shape[1], self.rim[0].shape[1]

    @property
    def corner(self) -> Cell:
        """The first cell of the rim."""
        return self.area[0].start - 1, self.area[1].start - 1


class Report(NamedTuple):
    edges: Sides
    spills: list[NDArray[np.float64]]  # the totals of the rim where they improved, else inf
    best: Best


def _memo_of(block: Block) -> Memo:
    return block.memo or Memo(math.prod(block.shape), float_dtype(block.store.dtype))


def _terrain(block: Block, costs: NDArray[Any]) -> Terrain:
    costs.setflags(write=False)  # so that it is not copied
    try:
        with by_default(1):
            return Terrain(costs, **block.rules)
    except BadCostError as error:
        (row, col), (top, left) = error.cell, block.corner
        raise BadCostError((top + row, left + col), error.cost) from None


def _prepared(block: Block, memo: Memo) -> tuple[Any, Query]:
    """The edges of a filled memo become sources too, since the rim may have opened to them."""
    costs, earlier = memo.arrays(block.shape)
    if not memo.is_filled:
        copy_walled(stores.read(block.store, block.part), block.nodata, costs[INNER])
    cells, totals = [block.sources - block.corner], [np.zeros(len(block.sources))]
    rows, cols = np.broadcast_arrays(*np.ogrid[: len(costs), : costs.shape[1]])

    def add_sources(part: Any, side: Any, its_totals: NDArray[np.float64]) -> None:
        is_reached = its_totals < np.inf
        cells.append(np.column_stack([rows[part][side], cols[part][side]])[is_reached])
        totals.append(its_totals[is_reached])

    for side, (its_costs, its_totals) in zip(RIM, block.rim, strict=True):
        costs[side] = its_costs
        add_sources(..., side, its_totals)
        if memo.is_filled:
            add_sources(INNER, side, earlier[INNER][side])
            earlier[side] = earlier[INNER][side] = np.inf
    terrain = _terrain(block, costs.view())
    sources = locate_all(terrain.plane, np.concatenate(cells))
    if sources.min(initial=0) < 0:
        if (bad := sources.argmin()) >= len(block.sources):
            raise ValueError("the costs changed while they were being searched")
        raise on_wall("source", tuple(block.sources[bad].tolist()))
    return terrain, Query(sources, np.concatenate(totals), NO_WORDS, block.limit, run.NO_FLOATS)


def on_wall(name: str, cell: Any) -> EndOnWallError:
    return EndOnWallError(f"{name} {cell} is on a wall: {WALLS}")


def _flooded(block: Block) -> list[NDArray[Any]]:
    memo = _memo_of(block)
    (terrain, query), (costs, field) = _prepared(block, memo), memo.arrays(block.shape)
    if not memo.is_filled:
        field.fill(np.inf)
    if query.sources.size:
        moves = terrain.moves._replace(lift=block.lift)
        run.flood(terrain, "field", moves, query._replace(field=field.ravel()), 1, is_ready=True)
    memo.is_filled = True
    return [costs, field]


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
    edges = [np.array([costs[INNER][side], field[INNER][side]], np.float64) for side in RIM]
    spills = [
        np.where(field[side] < given[1], field[side], np.inf)
        for side, given in zip(RIM, block.rim, strict=True)
    ]
    corner = block.area[0].start, block.area[1].start
    return Report(edges, spills, _best_of(field[INNER], corner, goals, near))


def write(block: Block | None, out: Any, area: stores.Area, dtype: np.dtype[Any]) -> Any:
    """Write a block's totals, or with no `out` return them. No block means that none is reached."""
    if block:
        totals = (block.memo.arrays(block.shape) if block.memo else _flooded(block))[1][INNER]
    else:
        totals = np.full([side.stop - side.start for side in area], np.inf, dtype)
    totals = narrowed(totals, dtype)
    if out is None:
        return totals
    out[area] = totals
    return None


def probe(out: Any) -> None:
    out[:1, :1] = np.zeros((1, 1), out.dtype)


def narrowed(totals: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    try:
        with np.errstate(over="raise"):
            return totals.astype(dtype, copy=False)
    except FloatingPointError:
        raise ValueError(f"a total is too large for {dtype}: make out float64") from None


def walk_back(block: Block, goal: Cell) -> tuple[Cells, NDArray[np.float64]]:
    """Return the cells and their costs from `goal` back to a source, or to the first on the rim."""
    memo = _memo_of(block)
    (terrain, query), (costs, _) = _prepared(block, memo), memo.arrays(block.shape)
    goals = locate_all(terrain.plane, np.array([goal]) - block.corner)
    route = run.flood(terrain, "shortest", terrain.moves, query._replace(goals=goals), 1)
    if not route:
        raise ValueError("the costs changed while they were being searched")
    cells = route.cells[::-1].astype(np.int64)
    on_rim = np.flatnonzero(((cells == 0) | (cells + 1 == terrain.shape)).any(axis=1))
    cells = cells[: on_rim[0] + 1] if len(on_rim) else cells
    return cells + block.corner, costs[*cells.T].astype(np.float64)
