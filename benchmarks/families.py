"""The seven families of mazes, as plain uint8 arrays."""

from functools import lru_cache
from itertools import count, islice

import numpy as np

import fastmaze as fm

FAMILIES = ("backtracker", "kruskal", "braid", "random", "rooms", "open", "blocked")
SEEDS = 3


def corners(grid):
    return (1, 1), (grid.shape[0] - 2, grid.shape[1] - 2)


def each_grid(family, shape, first_seed=0):
    """Yield a grid for each seed, leaving out `random` and `rooms` mazes that have no route."""
    for seed in count(first_seed):
        maze = fm.generate("random" if family == "blocked" else family, shape, seed=seed)
        grid = np.asarray(maze).view(np.uint8)
        if family == "blocked":
            grid[shape[0] // 2] = 0
        elif fm.find_path(maze) is None:
            continue
        yield grid


@lru_cache(maxsize=1)
def grids(family, side):
    """Return the grids of one case, whose times are summed."""
    return list(islice(each_grid(family, (side, side)), SEEDS))
