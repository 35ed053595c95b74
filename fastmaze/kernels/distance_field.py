"""Steps to every cell from the nearest source, by breadth-first search."""

from typing import Any

from numpy.typing import NDArray

from fastmaze.kernels.compiler import kernel
from fastmaze.kernels.frontier import CHUNK, CHUNK_ROOM, expand, split_moves, tidy
from fastmaze.kernels.intrinsics import choose, rarely, u
from fastmaze.kernels.layout import MARGIN, NO_ROOM, Words, bit_at, pitch_of, plane_row, set_bit
from fastmaze.kernels.marks import note_all, wipe


@kernel
def fill(
    road: Words,
    width: int,
    sources: Words,
    limit: int,
    out: NDArray[Any],
    seen: Words,
    log: Words,
    stack: Words,
) -> int:
    """Write to flat `out` only the cells within `limit` steps. Return 0, or NO_ROOM."""
    pitch = pitch_of(width)
    padding = 64 * pitch - width
    moves, queue = split_moves(stack, pitch)
    head = tail = level = notes = 0
    for source in sources:
        if tail + CHUNK_ROOM >= queue.size:
            return NO_ROOM
        queue[u(tail)] = source
        tail += 1 - bit_at(seen, source)
        set_bit(seen, source)
    level_end = tail
    while head < tail and level <= limit:
        for _ in range(CHUNK):
            position = queue[u(head)]
            out[u(position - plane_row(position >> 6, pitch) * padding - MARGIN * width)] = level
            tail = expand(road, pitch, seen, 0, moves, queue, tail, position)
            head += 1
            level += head == level_end
            level_end = choose(head == level_end, tail, level_end)
            if rarely((head == tail) | (level > limit)):
                break
        slid, notes = tidy(queue, head, tail, log, notes)
        head, tail, level_end = head - slid, tail - slid, level_end - slid
        if tail + CHUNK_ROOM > queue.size:
            return NO_ROOM
    wipe(seen, road.size, log, note_all(log, notes, queue, tail))
    return 0
