"""Shortest routes on any ground: try the search for open ground, and fall back on the other."""

from fastmaze.kernels import breadth_first, detours, flood
from fastmaze.kernels.compiler import kernel
from fastmaze.kernels.layout import Words

SMALL_PLANE = 68  # under 64 × 64 cells, trying the other searches first does not pay

_TRIAL_BUDGET = 2
_NO_BUDGET = 1 << 29


@kernel
def search(
    road: Words, pitch: int, start: int, goal: int, marks: Words, log: Words, stack: Words
) -> int:
    """Leave a shortest route's cells in `stack` for `trail.trace`, and return their number."""
    budget, outcome = _TRIAL_BUDGET, detours.WINDING
    while road.size >= SMALL_PLANE:
        outcome = detours.search(road, pitch, start, goal, marks, log, stack, budget)
        if outcome != detours.OVER_BUDGET or budget == _NO_BUDGET:
            break
        # On open ground a flood is cheap, and much the fastest proof that there is no route.
        outcome = flood.search(road, pitch, start, goal, marks, log, stack)
        if outcome != flood.JOINED:
            return outcome
        budget = _NO_BUDGET
    if outcome in (detours.WINDING, detours.OVER_BUDGET):
        return breadth_first.search(road, pitch, start, goal, marks, log, stack)
    return outcome
