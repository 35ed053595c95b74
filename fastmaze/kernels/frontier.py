"""The branch-free queue of cells that breadth-first searches share.

Marks may interleave several planes: `1 << spread` words for each word of the grid. An *entry* is
the position of a cell's bit among the marks, so it also says which plane the cell is seen in.
"""

import numpy as np

from fastmaze.kernels.compiler import inline
from fastmaze.kernels.interrupts import poll
from fastmaze.kernels.intrinsics import count_ones, rarely, rotate_down, shift_down, store_four, u
from fastmaze.kernels.layout import TOP_BIT, Words
from fastmaze.kernels.marks import note_all

CHUNK = 2048  # cells expanded between two calls of `tidy`
CHUNK_ROOM = 4 * CHUNK + 4  # what a chunk can add to the queue
MOVES_SIZE = 64

# For each set of ways (1 left, 2 up, 4 right, 8 down): its steps, packed to the front of a row.
_WAYS = [(0, -1), (-1, 0), (0, 1), (1, 0)]
_ROWS = [[way for i, way in enumerate(_WAYS) if ways >> i & 1] for ways in range(16)]
_DOWNS, _RIGHTS = np.array([(row + [(0, 0)] * 4)[:4] for row in _ROWS]).reshape(-1, 2).T.copy()


@inline
def split_moves(stack: Words, mark_pitch: int) -> tuple[Words, Words]:
    """Return a table of what each set of ways adds to an entry, and the rest of `stack`."""
    for i in range(MOVES_SIZE):
        stack[u(i)] = _RIGHTS[u(i)] + _DOWNS[u(i)] * 64 * mark_pitch
    return stack[:MOVES_SIZE], stack[MOVES_SIZE:]


@inline
def beside(bit: int) -> int:
    return bit << 1 | shift_down(bit, 1)


@inline
def ways_of(entry: int, sideways: int, up: int, down: int) -> int:
    """Gather a cell's neighbours, given in place in their words, into four bits."""
    return rotate_down(sideways | up | rotate_down(down, 62), entry - 1)


@inline
def expand(
    road: Words,
    pitch: int,
    seen: Words,
    spread: int,
    moves: Words,
    queue: Words,
    tail: int,
    entry: int,
) -> int:
    """Mark and enqueue the unseen neighbours of a cell, and return the new tail."""
    at, bit = entry >> 6, 1 << (entry & 63)
    word, above, below = at >> spread, at - (pitch << spread), at + (pitch << spread)
    seen_here, seen_above, seen_below = seen[u(at)], seen[u(above)], seen[u(below)]
    sideways = road[u(word)] & beside(bit) & ~seen_here
    up = road[u(word - pitch)] & bit & ~seen_above
    down = road[u(word + pitch)] & bit & ~seen_below
    seen[u(at)] = seen_here | sideways
    seen[u(above)] = seen_above | up
    seen[u(below)] = seen_below | down
    ways = ways_of(entry, sideways, up, down)
    store_four(queue, tail, entry, moves, ways)
    tail += count_ones(ways)
    if rarely(bit & (TOP_BIT | 1) != 0):
        side = 1 - 2 * (bit & 1)
        across = at + (side << spread)
        found = road[u(word + side)] & ~seen[u(across)] & (bit ^ (TOP_BIT | 1))
        seen[u(across)] |= found
        queue[u(tail)] = across << 6 | ~entry & 63
        tail += found != 0
    return tail


@inline
def tidy(queue: Words, head: int, tail: int, log: Words, notes: int) -> tuple[int, int]:
    """Between chunks: keep the queue in cache by sliding it back, once that is cheap.

    Return how far it slid, and the count of notes.
    """
    if (notes + head) & 255 * CHUNK == 0:
        poll()
    if head < 2 * (tail - head) and tail + CHUNK_ROOM <= queue.size:
        return 0, notes
    notes = note_all(log, notes, queue, head)
    for i in range(tail - head):
        queue[u(i)] = queue[u(head + i)]
    return head, notes
