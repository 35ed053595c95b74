"""Solve one file, as `fastmaze solve` and `solve_files` both do."""

import os
from typing import Any

from fastmaze import search
from fastmaze.files.loading import Source, load_values
from fastmaze.files.reading import Wall
from fastmaze.maze import Maze
from fastmaze.route import Route


def solve(
    source: Source,
    *,
    start: Any = None,
    goal: Any = None,
    wall: Wall = None,
    dfs: bool = False,
    diagonal: bool = False,
    costs: Any = None,
) -> tuple[Maze, Route | None]:
    """Return the maze, with the ends that were used, and its route. `costs` may name a file."""
    maze = source.maze(wall, start, goal, need_ends=True)
    if dfs:
        return maze, search.find_path(maze)
    if isinstance(costs, str | os.PathLike):
        costs = load_values(costs)
    return maze, search.shortest_path(maze, diagonal=diagonal, costs=costs)
