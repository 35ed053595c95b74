"""Steps to every cell from the nearest source, by breadth-first search."""

from typing import Any

from numpy.typing import NDArray

from fastmaze.kernels.steps.frontier import (
    CHUNK,
    CHUNK_ROOM,
    FRONT,
    NEXT_LEVEL,
    entry_of,
    expand,
    fill_moves,
    level_of,
    position_in,
    slide,
)
from fastmaze.kernels.support import team
from fastmaze.kernels.support.compiler import kernel, subroutine
from fastmaze.kernels.support.interrupts import poll_every
from fastmaze.kernels.support.intrinsics import claim, keep_separate, u
from fastmaze.kernels.support.layout import (
    Grid,
    Words,
    bit_at,
    dense_row,
    plane_row,
    set_bit,
)
from fastmaze.kernels.support.protocol import FILLED, NO_ROOM, WANTS_HELP, Outcome, Query, Work

_WRITE = 1  # the only task
_SHARED_WORDS = 3
_FIRST, _END, _LEVELS = range(-_SHARED_WORDS, 0)  # the stack ends with what the task is to write
_SHARED_CHUNKS = 8  # in one task, so that handing it over costs little
_HELPED_CELLS = 1 << 17  # fewer are written before a thread could start
_AHEAD = 256  # entries: enough to hide a helper that has the queue in the cache of another chip
_POLL_CHUNKS = 128


@subroutine
def _expand_chunk(grid: Grid, seen: Words, stack: Words, head: int, tail: int) -> tuple[int, int]:
    keep_separate()
    end = head + CHUNK
    while head < min(tail, end):
        tail = expand(grid, seen, stack, tail, stack[u(head)])
        head += 1
        claim(stack, tail + _AHEAD)
    return head, tail


@subroutine
def _write(grid: Grid, field: NDArray[Any], stack: Words) -> None:
    """Write the levels of the entries from FIRST to END."""
    keep_separate()
    levels = stack[_LEVELS]
    for i in range(stack[_FIRST], stack[_END]):
        position = position_in(stack[u(i)], 0)
        row = plane_row(position >> 6, grid.pitch)
        at = position - row * 64 * grid.pitch + dense_row(grid, row) * grid.width
        field[u(at)] = levels + level_of(stack[u(i)])


@kernel
def assist(grid: Grid, query: Query, work: Work, rules: team.Rules) -> None:
    while team.next_task(rules.board) != team.IDLE:
        _write(grid, query.field, work.stack)


@kernel
def flood(grid: Grid, query: Query, work: Work, rules: team.Rules) -> Outcome:
    """Write only the cells within the limit: each chunk of them, while the next is expanded."""
    road, pitch, seen, stack = grid.road, grid.pitch, work.marks, work.stack
    limit, room = int(min(query.limit, query.field.size)), stack.size - CHUNK_ROOM - _SHARED_WORDS
    if rules.board.size == 1 and limit * limit > _HELPED_CELLS:
        return WANTS_HELP, 0.0
    for word in range(road.size):
        seen[u(word)] = ~road[u(word)]
    fill_moves(stack, pitch, NEXT_LEVEL)
    first = head = tail = FRONT
    for source in query.sources:
        if tail >= room:
            return NO_ROOM, 0.0
        stack[u(tail)] = entry_of(source, 0)
        tail += 1 - bit_at(seen, source)
        set_bit(seen, source)
    levels = chunks = 0
    while first < tail:
        stack[_FIRST], stack[_END], stack[_LEVELS], first = first, head, levels, head
        team.offer(rules.board, _WRITE)
        for _ in range(_SHARED_CHUNKS if rules.board.size else 1):
            if tail < room:
                head, tail = _expand_chunk(grid, seen, stack, head, tail)
        if team.is_left_undone(rules.board, _WRITE):
            _write(grid, query.field, stack)
        while head > first and levels + level_of(stack[u(head - 1)]) > limit:
            head = tail = head - 1
        chunks += 1
        poll_every(_POLL_CHUNKS, chunks)
        if first < tail and (first - FRONT >= 2 * (tail - first) or tail >= room):  # stay in cache
            levels += slide(stack, FRONT, first, tail)
            first, head, tail = FRONT, FRONT + head - first, FRONT + tail - first
            if tail >= room:
                return NO_ROOM, 0.0
    for word in range(road.size):  # writing the field has touched 64 times as much
        seen[u(word)] = 0
    return FILLED, 0.0
