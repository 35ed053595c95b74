"""`warmup`: pay for compiling before it matters."""

import numpy as np

import fastmaze as fm
from fastmaze.generators import KINDS


def warmup() -> None:
    """Compile every kernel and cache it on disk, so that no later call or process waits."""
    for kind in KINDS:
        fm.generate(kind, (5, 5), seed=0)
    for side in (5, 400):  # small grids take shorter ways
        grid = np.ones((side, side), np.uint8)
        ends = (0, 0), (1, 1)
        for search in (
            fm.find_path,
            fm.shortest_path,
            fm.reachable,
            fm.find_paths,
            fm.shortest_paths,
        ):
            search(grid, *ends)
        fm.distances(grid, ends)
        fm.components(grid)
        grid.flags.writeable = False
        fm.Maze(grid.T)
