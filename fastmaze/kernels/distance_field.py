"""Steps to every cell from the nearest source, by breadth-first search."""

from typing import Any

from numpy.typing import NDArray

from fastmaze.kernels.compiler import kernel, subroutine
from fastmaze.kernels.frontier import (
    CHUNK,
    CHUNK_ROOM,
    FRONT,
    NEXT_LEVEL,
    entry_of,
    expand,
    fill_moves,
    level_of,
    position_in,
    should_slide,
    slide,
)
from fastmaze.kernels.intrinsics import keep_separate, u
from fastmaze.kernels.layout import MARGIN, NO_ROOM, Words, bit_at, pitch_of, plane_row, set_bit


@subroutine
def _expand_chunk(pitch: int, seen: Words, stack: Words, head: int, tail: int) -> tuple[int, int]:
    keep_separate()
    end = head + CHUNK
    while head < min(tail, end):
        tail = expand(None, pitch, seen, 0, stack, tail, stack[u(head)])
        head += 1
    return head, tail


@kernel
def fill(
    road: Words,
    width: int,
    sources: Words,
    limit: int,
    out: NDArray[Any],
    seen: Words,
    stack: Words,
) -> int:
    """Write to flat `out` only the cells within `limit` steps. Return 0, or NO_ROOM."""
    pitch = pitch_of(width)
    padding = 64 * pitch - width
    for word in range(road.size):
        seen[u(word)] = ~road[u(word)]
    fill_moves(stack, pitch, 1, NEXT_LEVEL)
    head = tail = FRONT
    for source in sources:
        if tail + CHUNK_ROOM >= stack.size:
            return NO_ROOM
        stack[u(tail)] = entry_of(source, 0)
        tail += 1 - bit_at(seen, source)
        set_bit(seen, source)
    levels = chunks = 0
    while head < tail:
        first = head
        head, tail = _expand_chunk(pitch, seen, stack, head, tail)
        while head > first and levels + level_of(stack[u(head - 1)]) > limit:
            head = tail = head - 1
        for i in range(first, head):
            position = position_in(stack[u(i)], 0)
            at = position - plane_row(position >> 6, pitch) * padding - MARGIN * width
            out[u(at)] = levels + level_of(stack[u(i)])
        chunks += 1
        if should_slide(stack, head, tail, chunks):
            levels += slide(stack, head, tail)
            head, tail = FRONT, FRONT + tail - head
            if tail + CHUNK_ROOM > stack.size:
                return NO_ROOM
    for word in range(road.size):  # writing `out` has touched 64 times as much
        seen[u(word)] = 0
    return 0
