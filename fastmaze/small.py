"""The short way to a route on a small array, where Python's own overhead is what counts."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastmaze import grids
from fastmaze.ends import as_cell
from fastmaze.kernels.layout import Words
from fastmaze.kernels.small import MAX_SIDE, ROOM_SIZE, STACK
from fastmaze.maze import Maze
from fastmaze.route import Route

_idle: list[tuple[Words, NDArray[np.int32]]] = []  # each room, and the same memory seen as cells


def route(
    solve: Callable[..., int],
    grid: NDArray[Any] | Maze,
    start: Any,
    goal: Any,
    gives_cost: bool = False,
) -> Any:
    """Return a `Route`, None, or NotImplemented to leave a case or its error to the long way."""
    if isinstance(grid, Maze):
        return NotImplemented
    if grid.ndim != 2 or not grid.size or (code := grid.dtype.char) not in "?BbHhIiLlQqfd":
        return NotImplemented
    height, width = grid.shape
    (row, col), (goal_row, goal_col) = as_cell(start, "start"), as_cell(goal, "goal")
    if not 0 <= height | width | row | col | goal_row | goal_col <= MAX_SIDE:
        return NotImplemented
    values = (grid if code in "?B" else grids.road_bytes(grid)).tobytes()
    try:
        room, cells = borrowed = _idle.pop()
    except IndexError:
        room = np.zeros(ROOM_SIZE, np.int64)
        room, cells = borrowed = room, room.view(np.int32).reshape(-1, 2)
    count = solve(values, width, row << 24 | col << 16 | goal_row << 8 | goal_col, room)
    if count < 0:
        return NotImplemented
    found = None
    if count:
        cost = room.view(np.float64).item(STACK) if gives_cost else count - 1.0
        found = Route(cells[:count].copy(), cost)
    _idle.append(borrowed)
    return found
