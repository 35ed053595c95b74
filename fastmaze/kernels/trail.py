"""Walk back along a shortest route with one bit a cell.

Neighbours differ by exactly one in distance, so bit 1 of the distance, the *phase*, tells a nearer
neighbour from a further one. Shortest searches keep four words of marks for each word of the grid:
two pairs of (seen, phase). Entries are those of `frontier`.
"""

from fastmaze.kernels.compiler import inline, kernel
from fastmaze.kernels.frontier import MOVES_SIZE, beside, ways_of
from fastmaze.kernels.interrupts import POLL_MASK, poll
from fastmaze.kernels.intrinsics import rarely, u
from fastmaze.kernels.layout import Words, cell_at

SPREAD = 2
PLANES = 1 << SPREAD
PHASE = 1  # a word's phase lies just after its seen marks


@inline
def entry_of(position: int) -> int:
    return position >> 6 << (6 + SPREAD) | position & 63


@inline
def cell_of(entry: int, pitch: int) -> int:
    return cell_at(entry >> (6 + SPREAD) << 6 | entry & 63, pitch)


@inline
def step_back(marks: Words, pitch: int, moves: Words, entry: int, distance: int) -> int:
    """Return a neighbour of `entry` that lies at `distance`, which is one less than its own."""
    at, bit = entry >> 6, 1 << (entry & 63)
    above, below = at - pitch * PLANES, at + pitch * PLANES
    flip = (distance >> 1 & 1) - 1
    ways = ways_of(
        entry,
        marks[u(at)] & beside(bit) & (marks[u(at + PHASE)] ^ flip),
        marks[u(above)] & bit & (marks[u(above + PHASE)] ^ flip),
        marks[u(below)] & bit & (marks[u(below + PHASE)] ^ flip),
    )
    if rarely((ways == 0) | (distance & POLL_MASK == POLL_MASK)):
        if distance & POLL_MASK == POLL_MASK:
            poll()
        if ways == 0:  # the way back crosses into the next word
            return at + (1 - 2 * (bit & 1)) * PLANES << 6 | ~entry & 63
    return entry + moves[u(4 * ways)]


@kernel
def trace(stack: Words, pitch: int, cells: Words) -> None:
    """Copy out the cells that a shortest search left in `stack`, after its table of moves."""
    for first in range(0, cells.size, POLL_MASK):
        if first:
            poll()
        for i in range(first, min(first + POLL_MASK, cells.size)):
            cells[u(i)] = stack[u(MOVES_SIZE + i)]
