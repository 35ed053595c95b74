"""Shortest routes by breadth-first search from both ends: the fastest way along corridors."""

from fastmaze.kernels.compiler import inline, kernel, subroutine
from fastmaze.kernels.frontier import (
    CHUNK,
    CHUNK_ROOM,
    FRONT,
    NEXT_LEVEL,
    WORD_SHIFT,
    entry_of,
    expand,
    fill_moves,
    level_of,
    should_slide,
    slide,
)
from fastmaze.kernels.interrupts import POLL_MASK, poll
from fastmaze.kernels.intrinsics import keep_separate, rarely, shift_down, u
from fastmaze.kernels.layout import NO_ROOM, NO_ROUTE, Words
from fastmaze.kernels.marks import wipe
from fastmaze.kernels.trail import PHASE, PLANES, SPREAD, step_back

_FROM_GOAL = 2 << WORD_SHIFT  # an entry with this bit is in the second pair of marks


@subroutine
def _expand_chunk(
    road: Words, pitch: int, marks: Words, stack: Words, head: int, tail: int
) -> tuple[int, int]:
    """Return the new head and tail. Stop early at a cell that the other side has seen."""
    keep_separate()
    end = head + CHUNK
    while head < min(tail, end):
        entry = stack[u(head)]
        if rarely(shift_down(marks[u((entry ^ _FROM_GOAL) >> WORD_SHIFT)], entry) & 1 != 0):
            break
        tail = expand(road, pitch, marks, SPREAD, stack, tail, entry)
        head += 1
    return head, tail


@inline
def _settle(
    marks: Words, stack: Words, first: int, end: int, levels: int, log: Words, notes: int
) -> int:
    """Set the phases of some entries, and note them. `levels` were taken off them by sliding."""
    for i in range(first, end):
        entry = stack[u(i)]
        marks[u((entry >> WORD_SHIFT) + PHASE)] |= (entry + levels * NEXT_LEVEL >> 7 & 1) << (
            entry & 63
        )
    for i in range(min(end - first, log.size - notes)):
        log[u(notes + i)] = stack[u(first + i)] >> WORD_SHIFT
    return notes + end - first


@inline
def _both_sides_live(stack: Words, tail: int) -> bool:
    for i in range(FRONT + 1, tail):  # noqa: SIM110
        if (stack[u(i)] ^ stack[FRONT]) & _FROM_GOAL:
            return True
    return False


@inline
def _walk_outwards(marks: Words, pitch: int, stack: Words, meeting: int, steps: int) -> None:
    """Write both halves of the route in one loop, so that their latencies overlap."""
    fill_moves(stack, pitch * PLANES, 0)
    to_start, to_goal = meeting & ~_FROM_GOAL, meeting | _FROM_GOAL
    half = steps >> 1
    stack[u(FRONT + steps - half)] = meeting
    if steps & 1:
        to_start = stack[u(FRONT + half)] = step_back(marks, pitch, stack, to_start, half)
    for distance in range(half - 1, -1, -1):
        to_start = stack[u(FRONT + distance)] = step_back(marks, pitch, stack, to_start, distance)
        to_goal = stack[u(FRONT + steps - distance)] = step_back(
            marks, pitch, stack, to_goal, distance
        )
        if rarely(distance & POLL_MASK == POLL_MASK):
            poll()


@kernel
def search(
    road: Words, pitch: int, start: int, goal: int, marks: Words, log: Words, stack: Words
) -> int:
    """Leave a shortest route in `stack` for `trail.trace`, and return its number of cells.

    One queue holds both sides, level by level, the start's side first. So the first cell taken
    that the other side has seen is the middle of a shortest route.
    """
    fill_moves(stack, pitch * PLANES, NEXT_LEVEL)
    head = tail = FRONT
    for entry in (entry_of(start, SPREAD), entry_of(goal, SPREAD) | _FROM_GOAL):
        stack[u(tail)] = entry
        marks[u(entry >> WORD_SHIFT)] = 1 << (entry & 63)
        tail += 1
    levels = notes = chunks = 0
    outcome = NO_ROUTE
    while True:
        first = head
        head, tail = _expand_chunk(road, pitch, marks, stack, head, tail)
        if head == tail or head < first + CHUNK:
            break
        notes, chunks = _settle(marks, stack, first, head, levels, log, notes), chunks + 1
        if should_slide(stack, head, tail, chunks):
            levels += slide(stack, head, tail)
            head, tail = FRONT, FRONT + tail - head
            if tail + CHUNK_ROOM > stack.size:
                return NO_ROOM
            if not _both_sides_live(stack, tail):
                first, head = FRONT, tail
                break
    notes = _settle(marks, stack, first, tail, levels, log, notes)
    if head < tail:
        meeting = stack[u(head)]
        outcome = 2 * (levels + level_of(meeting)) + (meeting & _FROM_GOAL != 0) + 1
        if FRONT + outcome > stack.size:
            return NO_ROOM
        _walk_outwards(marks, pitch, stack, meeting, outcome - 1)
    wipe(marks, road.size * PLANES, log, notes)
    return outcome
