"""The searches from one cell to another."""

from concurrent.futures import Executor

from numpy.typing import ArrayLike

from fastmaze.grid.costs import STRAIGHT_MOVES, plain_moves
from fastmaze.grid.ends import CellLike
from fastmaze.maze import MazeLike
from fastmaze.route import Route
from fastmaze.runtime.threads import worker_count
from fastmaze.search.grounds import searches_on
from fastmaze.search.plan import Ground


def find_path(
    maze: MazeLike, start: CellLike | None = None, goal: CellLike | None = None
) -> Route | None:
    """Return the depth-first route from `start` to `goal`, both included, or None.

    It tries left, right, up, down, and gives the same cells as `reference.find_path`.

    >>> list(find_path([[1, 1], [1, 1]], (0, 0), (1, 0)))
    [(0, 0), (0, 1), (1, 1), (1, 0)]
    """
    return searches_on(maze).route("depth-first", maze, start, goal, STRAIGHT_MOVES, None, 1)


def shortest_path(
    maze: Ground,
    start: CellLike | None = None,
    goal: CellLike | None = None,
    *,
    diagonal: bool = False,
    costs: ArrayLike | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
) -> Route | None:
    """Return a shortest route from `start` to `goal`, both included, or None.

    `diagonal` allows moves of length √2 that cut no corner. With `costs`, an array of the maze's
    shape, a move costs its length times the cost of the cell entered, and the route is a cheapest.
    A `Terrain` has its own rules, and its blocks can be searched on an `executor`.

    >>> list(shortest_path([[1, 1], [1, 1]], (0, 0), (1, 0)))
    [(0, 0), (1, 0)]
    >>> shortest_path([[1, 1], [1, 1]], (0, 0), (1, 1), costs=[[1, 5], [2, 1]]).cost
    3.0
    """
    workers = None if workers is None else worker_count(workers)
    moves = STRAIGHT_MOVES if diagonal is False else plain_moves(diagonal)
    return searches_on(maze, executor).route("shortest", maze, start, goal, moves, costs, workers)


def reachable(maze: MazeLike, start: CellLike | None = None, goal: CellLike | None = None) -> bool:
    """Return whether any route joins `start` to `goal`.

    >>> reachable([[1, 0, 1]], (0, 0), (0, 2))
    False
    """
    return searches_on(maze).route("any", maze, start, goal, STRAIGHT_MOVES, None, 1) is not None
