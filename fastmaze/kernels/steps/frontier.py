"""The branch-free queue of cells that breadth-first searches share.

Marks may interleave several planes: `1 << spread` words for each word of the grid. An *entry*
packs a cell's word among the marks, its level and its bit, so one addition takes a step.
The queue lives in the stack, after a table of those additions.
"""

from fastmaze.kernels.support.compiler import inline
from fastmaze.kernels.support.intrinsics import (
    count_ones,
    rarely,
    rotate_down,
    shift_down,
    store_four,
    u,
)
from fastmaze.kernels.support.layout import TOP_BIT, Grid, Words, layer_words

CHUNK = 1024  # cells expanded between two looks at the room that is left
CHUNK_ROOM = 8 * CHUNK + 4  # what a chunk can add to the queue
FRONT = 64  # where the queue starts

WORD_SHIFT = 24
NEXT_LEVEL = 1 << 6
_LEVELS = (1 << 18) - 1  # `slide` counts levels from 0 again long before they run out


@inline
def entry_of(position: int, spread: int) -> int:
    return position >> 6 << spread << WORD_SHIFT | position & 63


@inline
def position_in(entry: int, spread: int) -> int:
    return entry >> WORD_SHIFT + spread << 6 | entry & 63


@inline
def level_of(entry: int) -> int:
    return entry >> 6 & _LEVELS


@inline
def tabulate(table: Words, left: int, up: int, right: int, down: int) -> None:
    """For each set of *ways*, a bit each in this order, pack its steps to the front of four."""
    for ways in range(16):
        table[4 * ways] = left
        table[4 * ways + count_ones(ways & 1)] = up
        table[4 * ways + count_ones(ways & 3)] = right
        table[4 * ways + count_ones(ways & 7)] = down


@inline
def fill_moves(stack: Words, mark_pitch: int, climb: int) -> None:
    """Tabulate what the ways add to an entry. `climb` is NEXT_LEVEL or 0."""
    down = mark_pitch << WORD_SHIFT
    tabulate(stack, climb - 1, climb - down, climb + 1, climb + down)


@inline
def beside(bit: int) -> int:
    return bit << 1 | shift_down(bit, 1)


@inline
def ways_of(entry: int, sideways: int, up: int, down: int) -> int:
    """Gather a cell's neighbours, given in place in their words, into four bits."""
    return rotate_down(rotate_down(sideways | up, 63) | rotate_down(down, 61), entry)


@inline
def enqueue(stack: Words, tail: int, entry: int, ways: int) -> int:
    store_four(stack, tail, entry, stack, ways)
    return tail + count_ones(ways)


@inline
def across_edge(entry: int, spread: int) -> int:
    """Return the neighbour, in the next word, of a cell at either end of its own."""
    return (entry ^ 63) + (2 * (entry & 1) - 1 << spread << WORD_SHIFT)


@inline
def expand(grid: Grid, seen: Words, stack: Words, tail: int, entry: int) -> int:
    """Mark and enqueue the unseen neighbours of a cell, and return the new tail.

    `seen` is one plane, in which the walls are marked too.
    """
    at, bit, pitch = entry >> WORD_SHIFT, 1 << (entry & 63), grid.pitch
    if layer_words(grid):
        for step in (-layer_words(grid), layer_words(grid)):
            stack[u(tail)] = entry + NEXT_LEVEL + (step << WORD_SHIFT)
            tail += ~seen[u(at + step)] & bit != 0
            seen[u(at + step)] |= bit
    sideways = ~seen[u(at)] & beside(bit)
    seen[u(at)] |= sideways
    up = ~seen[u(at - pitch)] & bit
    seen[u(at - pitch)] |= up
    down = ~seen[u(at + pitch)] & bit
    seen[u(at + pitch)] |= down
    tail = enqueue(stack, tail, entry, ways_of(entry, sideways, up, down))
    if rarely((entry + 1) & 62 == 0):
        across = stack[u(tail)] = across_edge(entry, 0) + NEXT_LEVEL
        at = across >> WORD_SHIFT
        found = ~seen[u(at)] & (bit ^ (TOP_BIT | 1))
        seen[u(at)] |= found
        tail += found != 0
    return tail


@inline
def slide(stack: Words, front: int, head: int, tail: int) -> int:
    """Move the queue back to `front` and its first level to 0. Return the levels taken off."""
    levels = level_of(stack[u(head)])
    for i in range(tail - head):
        stack[u(front + i)] = stack[u(head + i)] - levels * NEXT_LEVEL
    return levels
