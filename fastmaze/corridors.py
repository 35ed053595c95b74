"""Estimate how wide a maze's corridors are."""

import numpy as np

from fastmaze.maze import Maze

_SAMPLED_ROWS = 64
_SAMPLED_COLUMNS = 1 << 14


def corridor_width(maze: Maze) -> int:
    """Return the length of the shorter runs of road between two walls, or 1 if there are none."""
    height = maze.shape[0]
    rows = maze._rows(slice(0, height, height // _SAMPLED_ROWS + 1))[:, :_SAMPLED_COLUMNS]
    wall_rows, wall_cols = np.nonzero(~rows)
    gaps = (np.diff(wall_cols) - 1)[np.diff(wall_rows) == 0]
    gaps = np.sort(gaps[gaps > 0])
    return int(gaps[len(gaps) // 3]) if len(gaps) else 1
