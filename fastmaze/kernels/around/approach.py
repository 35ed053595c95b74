"""The cells that a start can reach and that are closest to a goal, which may be wall or cut off."""

import math

from fastmaze.kernels.around.closest import MOST_TIES, closest
from fastmaze.kernels.steps import reach
from fastmaze.kernels.steps.frontier import FRONT
from fastmaze.kernels.support.compiler import inline, kernel
from fastmaze.kernels.support.interrupts import POLL_STEPS, poll_every
from fastmaze.kernels.support.intrinsics import trailing_zeros, u, without_lowest_bit
from fastmaze.kernels.support.layout import Grid, cell_at, position_of, row_and_col
from fastmaze.kernels.support.marks import wipe
from fastmaze.kernels.support.protocol import CLIPPED, NO_ROOM, NO_ROUTE, Outcome, Query, Work


@inline
def _flood_closer(
    grid: Grid, start: int, goal: int, best: int, box: int, work: Work, visits: int
) -> tuple[int, int]:
    """Flood the unmarked road that is closer than `best`. It is all islands, unless CLIPPED."""
    (row, col), radius = row_and_col(cell_at(goal, grid.pitch)), int(math.sqrt(best)) + 1
    first, last = max(0, col - radius) >> 6, min(grid.width - 1, col + radius) >> 6
    for line in range(max(0, row - radius), min(grid.height, row + radius + 1)):
        for across in range(first, last + 1):
            word = (position_of(line, 0, grid.pitch) >> 6) + across
            cells = grid.road[u(word)] & ~work.marks[u(word)]
            while cells:
                bit, cells = trailing_zeros(cells), without_lowest_bit(cells)
                if (line - row) ** 2 + (64 * across + bit - col) ** 2 < best:
                    status, visits = reach.spread(
                        grid, 64 * word + bit, 0, start, box, work, visits
                    )
                    if status != NO_ROUTE:
                        return status, visits
                    cells &= ~work.marks[u(word)]
            poll_every(POLL_STEPS >> 4, word)
    return NO_ROUTE, visits


@kernel
def flood(grid: Grid, query: Query, work: Work, rules: None) -> Outcome:
    """Leave those cells for `trail.trace`, as if they were a route.

    The flood keeps to a box, which grows only while some closer road leads out of it.
    """
    start, goal, (marks, log, stack) = query.sources[0], query.goals[0], work
    ties, rest = stack[FRONT : FRONT + MOST_TIES], Work(marks, log, stack[FRONT + MOST_TIES :])
    seen = Grid(marks[: grid.road.size], grid.pitch, grid.height, grid.width)
    (row, col), box = row_and_col(cell_at(goal, grid.pitch)), 1
    while True:
        box = reach.widened(grid, box, start, goal)
        status, visits = reach.spread(grid, start, goal, start, box, rest, 0)
        best, count = closest(seen, row, col, ties)
        if status == CLIPPED:
            status, visits = _flood_closer(grid, start, goal, best, box, rest, visits)
        wipe(marks, grid.road.size, log, visits)
        if status != CLIPPED:
            return NO_ROOM if status == NO_ROOM else count, 0.0
