"""Questions round a route: the nearest goal, the closest approach, and straight legs."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastmaze.grid.costs import plain_moves
from fastmaze.grid.ends import CellLike, CellsLike, as_cells, locate, locate_all
from fastmaze.kernels.around import sight
from fastmaze.kernels.support.compiler import fixed_types
from fastmaze.maze import MazeLike, as_maze
from fastmaze.route import Route
from fastmaze.search.grounds import searches_on
from fastmaze.search.plan import Ground

_straighten = fixed_types(sight.straighten)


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
    return searches_on(maze).nearest(maze, start, goals, plain_moves(diagonal), costs)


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
    return searches_on(maze).approach(maze, start, goal, plain_moves(diagonal), costs)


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
