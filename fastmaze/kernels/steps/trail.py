"""Walk back along a shortest route with one bit a cell.

Neighbours differ by exactly one in distance, so bit 1 of the distance, the *phase*, tells a nearer
neighbour from a further one. Each word of seen marks is followed by its word of phases. Entries
and moves are those of `frontier`, without levels. The route is left as positions, from FRONT on.
"""

from fastmaze.kernels.steps.frontier import (
    FRONT,
    WORD_SHIFT,
    across_edge,
    beside,
    ways_of,
)
from fastmaze.kernels.support.compiler import inline, kernel
from fastmaze.kernels.support.interrupts import POLL_STEPS, poll
from fastmaze.kernels.support.intrinsics import rarely, u
from fastmaze.kernels.support.layout import Grid, Words, cell_at, layer_words

PHASE = 1  # a word's phase lies just after its seen marks


@inline
def at_distance(marks: Words, at: int, distance: int) -> int:
    """Return the seen cells of a word whose phase is that of `distance`."""
    return marks[u(at)] & (marks[u(at + PHASE)] ^ (distance >> 1 & 1) - 1)


@inline
def step_back(
    marks: Words, spread: int, grid: Grid, stack: Words, entry: int, distance: int
) -> int:
    """Return a neighbour of `entry` that lies at `distance`, which is one less than its own."""
    at, bit, pitch = entry >> WORD_SHIFT, 1 << (entry & 63), grid.pitch
    for step in (-layer_words(grid), layer_words(grid)):
        if step and bit & at_distance(marks, at + (step << spread), distance):
            return entry + (step << spread << WORD_SHIFT)
    ways = ways_of(
        entry,
        beside(bit) & at_distance(marks, at, distance),
        bit & at_distance(marks, at - (pitch << spread), distance),
        bit & at_distance(marks, at + (pitch << spread), distance),
    )
    if rarely(ways == 0):
        return across_edge(entry, spread)
    return entry + stack[u(4 * ways)]


@kernel
def trace(stack: Words, pitch: int, cells: Words) -> None:
    """Write out the cells that a shortest search left in `stack`."""
    for first in range(0, cells.size, POLL_STEPS):
        if first:
            poll()
        for i in range(first, min(first + POLL_STEPS, cells.size)):
            cells[u(i)] = cell_at(stack[u(FRONT + i)], pitch)
