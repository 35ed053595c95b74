"""nano-astar with 8 neighbours, whose rule for diagonals is the same as ours."""

import numpy as np
import pytest

SAMPLE = 40  # a query takes it milliseconds, so it gets about this many of a scenario


def sample(scenario, count=SAMPLE):
    """Return queries spread evenly over the scenario's lengths."""
    return scenario.every(max(1, len(scenario.lengths) // count))


def nano_astar_lengths(grid, starts, goals):
    """Convert the input, and return a call that finds each route and gives its length or inf."""
    astar = pytest.importorskip("nano_astar").astar
    walls = np.ascontiguousarray(np.asarray(grid) == 0).view(np.uint8)
    ends = list(zip(np.asarray(starts).tolist(), np.asarray(goals).tolist(), strict=True))

    def run():
        answers = [astar(walls, start, goal) for start, goal in ends]
        return np.array([np.inf if answer is None else answer[1] for answer in answers])

    return run
