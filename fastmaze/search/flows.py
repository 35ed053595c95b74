"""`flow` and `flows`: from every cell, the way to its nearest goal."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastmaze.grid import packing
from fastmaze.grid.costs import STRAIGHT_MOVES, Moves, as_costs, plain_moves
from fastmaze.grid.ends import (
    CellLike,
    CellsLike,
    as_cells,
    check_all_inside,
    locate,
    locate_all,
    some_cells,
)
from fastmaze.grid.plane import Plane, bands, check_shape
from fastmaze.kernels.around import following
from fastmaze.kernels.support.layout import STEPS, Words
from fastmaze.kernels.weighted.prices import ENTERED, LEFT
from fastmaze.maze import Maze
from fastmaze.route import Route, Routes
from fastmaze.runtime import memory
from fastmaze.runtime.threads import map_in_threads, shares, worker_count
from fastmaze.search import floods, run
from fastmaze.search.fields import checked_limit
from fastmaze.search.plan import Ground, as_ground, moves_on
from fastmaze.search.queries import MazesLike, OnError, PackedStack, Queries
from fastmaze.search.route_buffer import RouteBuffer, join_routes

_ROW_BELOW = (0, 0), (0, 1), (0, 0)
_PILE_CELLS = 1 << 17  # of the mazes that are searched as one, which should stay in cache


def _offsets(width: int) -> Words:
    return STEPS[:, 0] * width + STEPS[:, 1]


class Flow:
    """The way from every cell to its nearest goal, in three read-only arrays.

    `cost` is what going there costs, `move` the next step as an index into `MOVES`, and `goal` the
    goal's place among those given. Where there is no way they are as in `distances`, 0 and -1.
    """

    __slots__ = ("_cost", "_goal", "_move", "_road")

    def __init__(
        self, cost: NDArray[Any], move: NDArray[Any], goal: NDArray[Any], road: Any
    ) -> None:
        """`road` is the maze, or the rows of a stack as `Plane.packed_rows` has them."""
        for array in (cost, move, goal):
            array.setflags(write=False)  # kernels trust them
        self._cost, self._move, self._goal, self._road = cost, move, goal, road

    @property
    def cost(self) -> NDArray[Any]:
        return self._cost.view()

    @property
    def move(self) -> NDArray[np.uint8]:
        return self._move.view()

    @property
    def goal(self) -> NDArray[np.int32]:
        return self._goal.view()

    def path(self, start: CellLike | None = None) -> Route | None:
        """Return the route from `start` to its nearest goal, or None."""
        if self._move.ndim == 3:
            raise ValueError(
                "this is the flow of a stack: use paths(starts), with a start for each"
            )
        start = self._road.start if start is None else start
        locate(self._road.plane, start, "start")
        return self._follow(np.array([start], np.int64), np.zeros(1, np.int64), {})[0]

    def paths(self, starts: CellsLike | None = None, *, on_error: OnError = "raise") -> Routes:
        """Return a route or None for each start. For a stack, give one each or one for all."""
        is_stack, (height, width) = self._move.ndim == 3, self._move.shape[-2:]
        mazes: Any = PackedStack(self._road, width) if is_stack else self._road
        starts = list(starts) if isinstance(starts, Iterator) else starts
        queries = Queries(mazes, starts, starts, on_error)
        cells = np.broadcast_to(queries.starts.rows(slice(None), [mazes]), (queries.count, 2))
        (rows, cols), items = cells.T, np.arange(queries.count) * is_stack
        is_good = (rows >= 0) & (rows < height) & (cols >= 0) & (cols < width)
        rows, cols = rows * is_good, cols * is_good
        packed = self._road if is_stack else self._road.plane.packed_rows[None]
        is_good &= packed[items, rows, cols >> 3] >> (cols & 7) & 1 != 0
        errors = queries.explain(np.flatnonzero(~is_good).tolist())
        return self._follow(cells * is_good[:, None], items, errors)

    def _follow(self, cells: NDArray[np.int64], items: Words, errors: dict[int, str]) -> Routes:
        height, width = self._move.shape[-2:]
        indexes = (items * height + cells[:, 0]) * width + cells[:, 1]
        costs = self._cost.take(indexes).astype(np.float64)
        is_lost = self._goal.take(indexes) < 0
        costs[is_lost], indexes[is_lost] = np.inf, -1
        if errors:
            costs[list(errors)], indexes[list(errors)] = np.nan, -1
        starts, counts = cells.astype(np.int32).view(np.int64).ravel(), np.empty_like(indexes)
        arrows, offsets = self._move.ravel(), _offsets(width)
        buffer, done = RouteBuffer(len(cells)), 0
        if self._cost.dtype.kind == "i" and len(cells):  # then the count of cells is known
            buffer.reserve(int((costs[indexes >= 0] + 1).sum()))
        while done < len(cells):
            given = indexes[done:], starts[done:], counts[done:]
            finished, written = following.follow(arrows, offsets, *given, buffer.free)
            buffer.add(written, finished)
            if (done := done + finished) < len(cells):
                buffer.room_for(2 * len(buffer.free) + 1)
        return join_routes([buffer.finish()], counts, costs, errors, 1)

    def __reduce__(self) -> tuple[Any, ...]:
        return Flow, (self._cost, self._move, self._goal, self._road)

    def __repr__(self) -> str:
        return f"Flow(shape={self._move.shape})"


def _backwards(moves: Moves) -> Moves:
    """A flood from the goals makes each move the wrong way, so it pays for the cell left."""
    return moves._replace(pays=LEFT) if moves.costs and moves.pays == ENTERED else moves


def _name_goals(
    cost: NDArray[Any], move: NDArray[Any], cells: Any, numbers: Words, workers: int | None
) -> NDArray[np.int32]:
    goal = memory.allocate(cost.shape, np.int32, "the flow")
    flat, offsets, width = goal.ravel(), _offsets(cost.shape[1]), cost.shape[1]
    parts = list(bands(cost.shape, floods.BAND_CELLS))
    if len(numbers) == 1:
        never, number = floods.never_in(cost.dtype), int(numbers[0])
        map_in_threads(
            lambda band: following.name_one(cost[band].ravel(), never, number, goal[band].ravel()),
            parts,
            workers,
        )
        return goal
    run.in_parts(lambda part: part.fill(-1), flat, workers)
    goal[*cells[numbers[::-1]].T] = numbers[::-1]  # of repeated goals, the first counts

    def name(band: slice) -> None:
        following.name_goals(move.ravel(), offsets, band.start * width, band.stop * width, flat)

    map_in_threads(name, parts, workers)
    return goal


def flow(
    maze: Ground,
    goals: CellsLike,
    *,
    diagonal: bool = False,
    costs: ArrayLike | None = None,
    limit: float | None = None,
    workers: int | None = None,
) -> Flow:
    """Return the way from every cell to the nearest of `goals`: one cell, many, or a boolean mask.

    Goals that are wall are passed over. Cells from which it costs more than `limit` have no way.

    >>> found = flow([[1, 1, 1, 1, 0]], [(0, 0), (0, 3)])
    >>> found.goal.tolist(), list(found.path((0, 2)))
    ([[0, 0, 1, 1, -1]], [(0, 2), (0, 3)])
    """
    workers = None if workers is None else worker_count(workers)
    ground, limit = as_ground(maze, workers), checked_limit(limit)
    moves = _backwards(moves_on(ground, plain_moves(diagonal), costs, workers))
    shape, cells = ground.shape, some_cells(goals, ground.shape, "goal")
    if len(cells) >= 2**31:
        raise ValueError(f"a flow numbers its goals in int32, so {len(cells):,} are too many")
    positions = locate_all(ground.plane, cells)
    numbers, dtype = (
        np.flatnonzero(positions >= 0),
        floods.field_dtype(shape, moves is STRAIGHT_MOVES),
    )
    memory.require(shape[0] * shape[1] * (dtype.itemsize + 5), "the flow")
    cost, move = np.empty(shape, dtype), np.empty(shape, np.uint8)
    floods.fill(ground, moves, positions[numbers], limit, cost.ravel(), workers, move.ravel())
    goal = _name_goals(cost, move, cells, numbers, workers)
    if moves.costs and not moves.costs.real.least:  # only the moves needed totals that always rise
        floods.fill(
            ground, moves._replace(lift=0), positions[numbers], limit, cost.ravel(), workers
        )
    return Flow(cost, move, goal, Maze(ground.plane, ground.start))


def _as_stack(mazes: Any) -> NDArray[Any]:
    is_array = (
        hasattr(mazes, "__array__") or isinstance(mazes, str) or not hasattr(mazes, "__iter__")
    )
    stack = packing.as_numbers(mazes if is_array else list(mazes), "stack of mazes")
    if stack.ndim != 3:
        raise ValueError(
            f"mazes must be of one shape, (N, H, W), not {stack.shape}; for one maze, use flow"
        )
    check_shape(stack.shape[1:])
    return stack


def _check_for_each(name: str, shape: tuple[int, ...], one: tuple[int, ...], count: int) -> None:
    if shape not in (one, (count, *one)):
        raise ValueError(
            f"{name} must have shape {one} for all mazes or {(count, *one)} for each, not {shape}"
        )


def flows(
    mazes: MazesLike,
    goals: CellsLike,
    *,
    diagonal: bool = False,
    costs: ArrayLike | None = None,
    workers: int | None = None,
) -> Flow:
    """Return the `flow` of each of a stack of mazes, (N, H, W), to one goal each or one for all.

    The three arrays have a leading axis. `costs` is one array for all mazes, or one for each.

    >>> flows([[[1, 1, 1]], [[1, 0, 1]]], (0, 0)).move.tolist()
    [[[0, 1, 1]], [[0, 0, 0]]]
    """
    stack, plain, workers = _as_stack(mazes), plain_moves(diagonal), worker_count(workers)
    (count, height, width), cells = stack.shape, as_cells(goals, "goals")
    _check_for_each("goals", cells.shape, (2,), count)
    check_all_inside(cells.reshape(-1, 2), (height, width), "goal")
    cells = np.broadcast_to(cells, (count, 2))
    prices = None if costs is None else as_costs(costs)
    if prices is not None:
        _check_for_each("costs", prices.shape, (height, width), count)
        prices = np.broadcast_to(prices, stack.shape)
    dtype = floods.field_dtype((height + 1, width), costs is None and not plain.diagonal)
    memory.require(stack.size * (dtype.itemsize + 5), "the flows")
    cost, move, goal = (np.empty(stack.shape, kind) for kind in (dtype, np.uint8, np.int32))
    packed = np.empty((count, height, (width + 7) // 8), np.uint8)
    step, never = max(1, _PILE_CELLS // ((height + 1) * width)), floods.never_in(dtype)

    def fill_pile(part: slice) -> None:
        """Search some mazes as one, so that their steps overlap. Each needs a wall below it."""
        pile = packing.road_bytes(stack[part]).reshape(-1, height, width)
        if is_open := pile[:, -1].any():
            pile = np.pad(pile, _ROW_BELOW)
        plane = Plane((pile.size // width, width))
        plane.write(0, pile.ravel())
        maze, moves = Maze(plane), plain
        if prices is not None:
            own = np.pad(prices[part], _ROW_BELOW, "edge") if is_open else prices[part]
            moves = _backwards(moves_on(maze, plain, own.reshape(-1, width)))
        ends = cells[part].copy()
        ends[:, 0] += np.arange(len(pile)) * pile.shape[1]
        positions, threads = locate_all(plane, ends), workers if count == 1 else 1
        field, arrows = (
            np.empty(pile.shape, a.dtype) if is_open else a[part] for a in (cost, move)
        )
        floods.fill(
            maze, moves, positions[positions >= 0], np.inf, field.ravel(), threads, arrows.ravel()
        )
        if is_open:
            cost[part], move[part] = field[:, :height], arrows[:, :height]
        following.name_one(cost[part].ravel(), never, 0, goal[part].ravel())
        packed[part] = plane.packed_rows.reshape(*pile.shape[:2], -1)[:, :height]

    def fill_share(share: range) -> None:
        for first in share[::step]:
            part = slice(first, min(first + step, share.stop))
            try:
                fill_pile(part)
            except ValueError:  # its cell is one of the pile's, so find the maze
                for item in range(part.start, part.stop):
                    try:
                        flow(
                            stack[item], cells[item], costs=None if prices is None else prices[item]
                        )
                    except ValueError as error:
                        raise ValueError(f"item {item}: {error}") from None
                raise

    threads = min(workers, -(-count // step) or 1)
    map_in_threads(fill_share, shares(count, threads), threads)
    return Flow(cost, move, goal, packed)
