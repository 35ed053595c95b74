"""`warmup`: pay for compiling before it matters."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import fastmaze as fm
from fastmaze.generators import KINDS
from fastmaze.grid.costs import READ_IN_PLACE

_ENDS = (1, 1), (3, 3)
_SIDES = 5, 41, 101  # each has engines of its own
_HELPED_SIDE = 1501  # a search of this maze starts a second thread


def _search(grid: NDArray[Any]) -> None:
    for maze in (grid, fm.Maze(grid)):
        for search in (fm.find_path, fm.reachable, fm.find_paths):
            search(maze, *_ENDS)
        for diagonal in (False, True):
            fm.shortest_path(maze, *_ENDS, diagonal=diagonal)
            fm.shortest_paths(maze, *_ENDS, diagonal=diagonal)
            fm.distances(maze, _ENDS[0], diagonal=diagonal)
        fm.distances(maze, _ENDS)
        fm.components(maze)


def _ask_round_routes() -> None:
    for kind in KINDS:
        fm.generate_stack(kind, (5, 5), 1, seed=0)
    for side in (5, _HELPED_SIDE):
        maze = fm.Maze(np.ones((side, side), np.uint8))
        for diagonal in (False, True):
            fm.nearest(maze, (0, 0), _ENDS, diagonal=diagonal)
            for goals in (_ENDS, _ENDS[0]):
                fm.flow(maze, goals, diagonal=diagonal, workers=2).paths(_ENDS)
        fm.straighten(maze, fm.approach(maze, *_ENDS))
        maze.with_clearance(1).nearest_road((0, 0))
        fm.shortest_paths(fm.Terrain(np.ones(maze.shape)), *_ENDS)


def _search_volumes() -> None:
    volume, ends = fm.Volume(np.ones((150, 150, 150), np.uint8)), ((0, 0, 0), (149, 149, 149))
    for search in (fm.find_path, fm.reachable):
        search(volume, *ends)
    fm.nearest(volume, ends[0], ends)
    fm.distances(volume, ends, workers=2)
    fm.distances(volume, ends, diagonal=True, limit=1)
    fm.components(volume, workers=2)
    clutter = np.random.default_rng(0).random(volume.shape) < 0.4
    clutter[:, 0, 0] = clutter[-1, :, 0] = clutter[-1, -1] = True
    for grid in (clutter, np.ones(volume.shape)):
        fm.shortest_path(fm.Volume(grid), *ends, workers=2)
        fm.distances(fm.Volume(grid), ends[0], workers=2)
    for costs in (np.ones((1, 1, 1)), np.full((1, 1, 1), 0.5)):
        for diagonal in (False, True):
            fm.shortest_path(fm.Volume(costs), ends[0], ends[0], diagonal=diagonal, costs=costs)
        fm.distances(fm.Volume(costs), ends[0], costs=costs)


def warmup() -> None:
    """Compile every kernel and cache it on disk, so that no later call or process waits."""
    for kind in KINDS:
        for side in _SIDES:
            grid = np.array(fm.generate(kind, (side, side), seed=0))
            grid[_ENDS[0]] = grid[_ENDS[1]] = True
            _search(grid)
    maze = fm.generate("braid", (_HELPED_SIDE, _HELPED_SIDE), seed=0)
    fm.shortest_path(maze, workers=2)
    fm.distances(maze, _ENDS[0], workers=2)
    fm.components(maze, workers=2)

    grid = np.ones((400, 2000), np.uint8)
    grid.flags.writeable = False
    _search(grid)
    fm.Maze(grid.T)

    grid = np.ones((5, 5), np.uint8)
    for diagonal, costs in ((True, grid), (False, grid), (False, grid / 2)):
        for ground in (grid, fm.Maze(grid)):
            fm.shortest_path(ground, *_ENDS, diagonal=diagonal, costs=costs)
        fm.distances(grid, _ENDS, diagonal=diagonal, costs=costs)
        for mazes in (grid, grid[None]):
            fm.shortest_paths(mazes, *_ENDS, diagonal=diagonal, costs=costs)
    for dtype in READ_IN_PLACE:
        fm.shortest_path(fm.Maze(grid), *_ENDS, costs=grid.astype(dtype))
    fm.Router(grid, diagonal=True).path(*_ENDS)
    _ask_round_routes()
    _search_volumes()
