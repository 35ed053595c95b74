"""The Moving AI grid benchmarks: maps, and queries with their published 8-neighbour lengths."""

from typing import NamedTuple

import numpy as np

TIMING_MAPS = (
    "maze512-1-0",
    "maze512-8-0",
    "random512-25-0",
    "16room_000",
    "brc202d",
    "den520d",
    "Berlin_0_1024",
    "Boston_0_512",
)
MAPS = (*TIMING_MAPS, "arena", "rmtst01")
TOLERANCE = 1e-5  # relative: most lengths are published to six significant digits


class Scenario(NamedTuple):
    """A bool grid, (N, 2) starts and goals as (row, col), and lengths, inf for no route."""

    grid: np.ndarray
    starts: np.ndarray
    goals: np.ndarray
    lengths: np.ndarray

    def every(self, step):
        """Keep one query in `step`. Files are sorted by length, so the mix stays the same."""
        return Scenario(self.grid, *(column[step // 2 :: step] for column in self[1:]))


def read_map(path):
    return np.array([[cell in ".GS" for cell in row] for row in path.read_text().splitlines()[4:]])


def read_scenario(data, name):
    """Read the map `name` and its queries from the `data` fixture's folder."""
    table = np.loadtxt(data / "maps" / f"{name}.map.scen", skiprows=1, usecols=(5, 4, 7, 6, 8))
    starts, goals = table[:, 0:2].astype(np.int64), table[:, 2:4].astype(np.int64)
    unreachable = (table[:, 4] == 0) & (starts != goals).any(axis=1)
    lengths = np.where(unreachable, np.inf, table[:, 4])
    return Scenario(read_map(data / "maps" / f"{name}.map"), starts, goals, lengths)
