"""Questions round a route: the nearest goal, the closest approach, and straight legs."""

from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastmaze.grid.costs import STRAIGHT_MOVES, Moves, plain_moves
from fastmaze.grid.ends import (
    CellLike,
    CellsLike,
    as_cell,
    as_cells,
    as_mask,
    cell_inside,
    locate,
    locate_all,
    some_cells,
)
from fastmaze.grid.reshaping import rim_of
from fastmaze.grid.terrain import Terrain
from fastmaze.grid.volume import Volume
from fastmaze.kernels.around import sight
from fastmaze.kernels.support.compiler import fixed_types
from fastmaze.kernels.support.layout import position_of
from fastmaze.maze import MazeLike, as_maze
from fastmaze.route import Route
from fastmaze.search import floods, volumes
from fastmaze.search.blocks import calls
from fastmaze.search.plan import Ground, as_ground, is_by_blocks, moves_on

_straighten = fixed_types(sight.straighten)


def _start_on(ground: Any, start: CellLike | None) -> int:
    return locate(ground.plane, ground.start if start is None else start, "start")


def _route_to_any(ground: Any, moves: Moves, start: int, cells: NDArray[np.int64]) -> Route | None:
    return floods.route_to_any(ground, moves, start, locate_all(ground.plane, cells))


def nearest(
    maze: Ground,
    start: CellLike | None,
    goals: CellsLike,
    *,
    diagonal: bool = False,
    costs: ArrayLike | None = None,
) -> Route | None:
    """Return a cheapest route from `start` to any of `goals`, or None.

    `goals` is one cell, many, or a boolean mask. Those that are wall are passed over.

    >>> list(nearest([[1, 1, 1, 1, 0]], (0, 2), [(0, 0), (0, 3), (0, 4)]))
    [(0, 2), (0, 3)]
    """
    if type(maze) is Volume:
        return volumes.nearest(maze, start, goals, diagonal, costs)
    if is_by_blocks(maze, diagonal, costs):
        start = cell_inside(start, maze.shape, "start")
        return calls.route(maze, start, some_cells(goals, maze.shape, "goal"))
    ground = as_ground(maze, None)
    moves, source = moves_on(ground, plain_moves(diagonal), costs, None), _start_on(ground, start)
    if (
        isinstance(goals, np.ndarray)
        and (mask := as_mask(goals, ground.shape, "goals")) is not None
    ):
        own = as_cell(ground.start if start is None else start, "start")
        goals = [own] if mask[own] else rim_of(mask)  # a route from outside first meets its rim
    return _route_to_any(ground, moves, source, some_cells(goals, ground.shape, "goal"))


def approach(
    maze: Ground,
    start: CellLike | None,
    goal: CellLike | None,
    *,
    diagonal: bool = False,
    costs: ArrayLike | None = None,
) -> Route:
    """Return a cheapest route to the reachable cell that is nearest to `goal` in a straight line.

    The goal may be wall or cut off. Of equally near cells, the route goes to the cheapest.

    >>> list(approach([[1, 1, 0, 1]], (0, 0), (0, 3)))
    [(0, 0), (0, 1)]
    """
    ground = as_ground(maze, None)
    goal = cell_inside(ground.goal if goal is None else goal, ground.shape, "goal")
    if isinstance(maze, Terrain):  # its cells need not be square, nor joined by their sides
        maze.refuse_other_rules(diagonal, costs)
        start = cell_inside(start, maze.shape, "start")
        return cast(Route, calls.route(maze, start, np.array([goal]), approaches=True))
    moves = moves_on(ground, plain_moves(diagonal), costs, None)
    source, target = _start_on(ground, start), position_of(*goal, ground.plane.grid.pitch)
    closest: Any = floods.seek(ground, "closest", STRAIGHT_MOVES, source, np.array([target]))
    return cast(Route, _route_to_any(ground, moves, source, closest.cells.astype(np.int64)))


def straighten(maze: MazeLike, route: CellsLike) -> NDArray[np.int32]:
    """Return some of a route's cells, its ends among them, each in plain sight of the next.

    The line between the centres of two of them touches no wall cell, not even at a corner.

    >>> straighten([[1, 1, 1], [1, 1, 1]], [(0, 0), (0, 1), (0, 2), (1, 2)]).tolist()
    [[0, 0], [1, 2]]
    """
    if route is None:
        raise ValueError("the route is None: there is no route to straighten")
    plane, given = as_maze(maze).plane, as_cells(route, "route").reshape(-1, 2)
    if not len(given):
        raise ValueError("the route has no cells")
    if (positions := locate_all(plane, given)).min() < 0:
        locate(plane, given[positions.argmin()], "the route's cell")
    cells, kept = given.astype(np.int32), np.empty(len(given), np.int64)
    count = _straighten(plane.grid, cells.view(np.int64).ravel(), kept)
    if count < 0:
        one, other = map(tuple, cells[-count - 1 : 1 - count].tolist())
        raise ValueError(f"a wall is in the way from {one} to {other}: is it this maze's route?")
    return kept[:count].copy().view(np.int32).reshape(-1, 2)
