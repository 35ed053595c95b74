"""Shortest routes with diagonals in narrow mazes: Dijkstra's algorithm from both ends at once.

From most cells a route can only *hop* straight on, by one cell or from room to room, as in `hops`.
From those in or beside a clearing it makes *single* moves. Each of the three lengths of move has a
queue, which therefore stays in order, and nearly all the work is in that of the hops.

An *entry* is `length << 35 | position << 5 | side << 4 | heading`. Lengths wrap round, since those
that wait differ by at most two steps. A cell's mark is a byte: the side and heading that won it.
"""

import numpy as np
from numpy.typing import NDArray

from fastmaze.kernels.steps import dead_ends, hops, sample
from fastmaze.kernels.steps.frontier import CHUNK, CHUNK_ROOM, FRONT, enqueue, tabulate
from fastmaze.kernels.support.compiler import inline, kernel, subroutine
from fastmaze.kernels.support.interrupts import POLL_STEPS, poll_between, poll_every
from fastmaze.kernels.support.intrinsics import (
    choose,
    keep_separate,
    low_bits,
    rarely,
    u,
    wrapping_add,
    wrapping_subtract,
)
from fastmaze.kernels.support.layout import Grid, Words, plane_row
from fastmaze.kernels.support.marks import note, wipe
from fastmaze.kernels.support.protocol import NO_ROOM, NO_ROUTE, UNSUITED, Outcome, Work, by_steps
from fastmaze.kernels.weighted.octile import DIAGONAL, STRAIGHT, in_steps

Marks = NDArray[np.uint8]

PLANES = 8
MAX_WORDS = 1 << 24  # of a plane whose positions fit an entry

_SIDE, _HEADING, _POSITION_SHIFT, _LENGTH_SHIFT = 16, 15, 5, 35
# Headings count from 1: four hops, four diagonal moves and four straight ones; then an end's.
_HOPS, _DIAGONALS, _STRAIGHTS = range(3)
_FIRST_SINGLE, _AT_END = 5, 13
_DOWNS, _RIGHTS = np.array(
    [(0, 0), (0, -2), (-2, 0), (0, 2), (2, 0), *hops.MOVES[5:9], *hops.MOVES[1:5], (0, 0)]
).T.copy()
_LENGTHS = np.array([0, *np.repeat([2 * STRAIGHT, DIAGONAL, STRAIGHT], 4), 0])

_OWN_CELL, _WINDOWS = 1 << 4, np.arange(512)
_BLOCKS = _WINDOWS & _WINDOWS >> 1 & _WINDOWS >> 3 & _WINDOWS >> 4 & 0b11_011
_NEEDS_SINGLES = np.r_[_BLOCKS != 0, _WINDOWS & hops.CORNER_CELLS != 0].astype(np.int8)  # by stride

# Past any of these the ground is wide, and jumps cross it faster.
_MOST_WAITING, _MOST_MEETINGS = 1 << 12, 32
_SINGLES_A_HOP, _FREE_SINGLES = 3, 1 << 10
_WORTH = 8  # of a cell to `dead_ends`
# The stack holds the table of hops and the route, which are at first the queue of hops. It ends
# with the other two queues, the entries that met the other side, and each queue's head and tail.
_HEADS, _TAILS = -3, -6
_MEETINGS = _TAILS - _MOST_MEETINGS
_SINGLES = _MEETINGS - 2 * (_MOST_WAITING + 4)


@inline
def _position(entry: int) -> int:
    return entry >> _POSITION_SHIFT & 64 * MAX_WORDS - 1


@inline
def _step(heading: int, pitch: int) -> int:
    return _DOWNS[u(heading)] * 64 * pitch + _RIGHTS[u(heading)]


@inline
def _onwards(heading: int, pitch: int) -> int:
    """Return what a move adds to an entry that has no heading."""
    move = (_step(heading, pitch) << _POSITION_SHIFT) + heading
    return (_LENGTHS[u(heading)] << _LENGTH_SHIFT) + move


@inline
def _is_after(entry: int, other: int) -> bool:
    return wrapping_subtract(entry, other) > 0


@inline
def _front(stack: Words, queue: int) -> int:
    return stack.size + _SINGLES + (queue - 1) * (_MOST_WAITING + 4) if queue else FRONT


@inline
def _nearest(stack: Words, first: int) -> tuple[int, int]:
    """Return the queue, from `first` on, whose next entry is nearest, or -1; and that entry."""
    nearest, entry = -1, 0
    for queue in range(first, 3):
        head = stack[_HEADS + queue]
        if head < stack[_TAILS + queue] and (nearest < 0 or _is_after(entry, stack[u(head)])):
            nearest, entry = queue, stack[u(head)]
    return nearest, entry


@subroutine
def _hop(road: Words, pitch: int, seen: Marks, stack: Words, stride: int) -> None:
    """Take hops for as long as they come first, need no single move, and meet no other side."""
    keep_separate()
    head, tail, needs = stack[_HEADS], stack[_TAILS], 512 * (stride - 1)
    end, (queue, due) = head + CHUNK, _nearest(stack, _DIAGONALS)
    while head < min(tail, end):
        entry = stack[u(head)]
        here, own = _position(entry), entry & _SIDE + _HEADING
        window, mark = hops.window_at(road, pitch, here), int(seen[u(here)])
        kept = choose(mark != 0, mark, own)
        if rarely(_NEEDS_SINGLES[u(needs + window)] | (kept ^ own) & _SIDE != 0):
            break
        if rarely(queue >= 0 and _is_after(entry, due)):
            break
        seen[u(here)] = kept
        ways = hops.ways_on(window, stride, 4 * (entry & 7)) & -(mark == 0)
        head, tail = head + 1, enqueue(stack, tail, entry & ~_HEADING, ways)
    stack[_HEADS], stack[_TAILS] = head, tail


@inline
def _move(
    stack: Words, seen: Marks, entry: int, window: int, pitch: int, stride: int, is_room: bool
) -> None:
    """Enqueue the moves from any cell. With a stride of 1, the straight ones are the hops."""
    hops_on = is_room and not window & hops.CORNER_CELLS
    first, end = (1, _FIRST_SINGLE) if hops_on else (_FIRST_SINGLE, _AT_END)
    for heading in range(first, end):
        down, right = 3 * np.sign(_DOWNS[u(heading)]), np.sign(_RIGHTS[u(heading)])
        if window >> 4 + down + right & window >> 4 + down & window >> 4 + right & 1:
            tail = _TAILS + (heading - 1 >> 2) % (stride + 1)
            onward = wrapping_add(entry & ~_HEADING, _onwards(heading, pitch))
            stack[u(stack[tail])], mark = onward, seen[u(_position(onward))]
            stack[tail] += not mark or (mark ^ entry) & _SIDE != 0


@inline
def _walk(marks: Words, pitch: int, stack: Words, at: int, here: int) -> tuple[int, int]:
    """Write the way from a cell to its end, from `at` on. Return the next place, and the length."""
    seen, length = marks.view(np.uint8), 0
    while at + 2 < stack.size + _MEETINGS:
        stack[u(at)], heading = here, seen[u(here)] & _HEADING
        if heading == _AT_END:
            return at + 1, length
        stack[u(at + 1)] = here - (_step(heading, pitch) >> 1)
        at, here = at + 1 + (heading < _FIRST_SINGLE), here - _step(heading, pitch)
        length += _LENGTHS[u(heading)]
        poll_every(POLL_STEPS, at >> 1)
    return stack.size, length


@inline
def _across(meeting: int, pitch: int) -> tuple[int, int]:
    """Return the cells on the start's side and the goal's, of a move that met the other side."""
    here = _position(meeting)
    before = here - _step(meeting & _HEADING, pitch)
    return (here, before) if meeting & _SIDE else (before, here)


@subroutine
def _write_route(marks: Words, pitch: int, stack: Words, meeting: int) -> tuple[int, int]:
    """Return the count of cells on the route through a meeting, or NO_ROOM; and its length."""
    heading, (one, other) = meeting & _HEADING, _across(meeting, pitch)
    middle, length = _walk(marks, pitch, stack, FRONT, one)
    end, rest = _walk(marks, pitch, stack, middle + (heading < _FIRST_SINGLE), other)
    if end == stack.size:
        return NO_ROOM, 0
    for i in range(middle - FRONT >> 1):
        first, last = u(FRONT + i), u(middle - 1 - i)
        stack[first], stack[last] = stack[last], stack[first]
    if heading < _FIRST_SINGLE:
        stack[u(middle)] = one + other >> 1
    return end - FRONT, length + _LENGTHS[u(heading)] + rest


@inline
def _best_route(marks: Words, pitch: int, stack: Words, meetings: int) -> Outcome:
    """Try each meeting, and end with the best. Most are listed twice, once from each side."""
    best, count, least, written = 0, 0, 0, (0, 0)
    for turn in range(meetings + 1):
        meeting = stack[_MEETINGS + turn] if turn < meetings else best
        if _across(meeting, pitch) != written and count != NO_ROOM:
            count, length = _write_route(marks, pitch, stack, meeting)
            written = _across(meeting, pitch)
            if not turn or length < least:
                best, least = meeting, length
    return count, in_steps(least)


@inline
def _slide_all(stack: Words) -> bool:
    """Move each queue back to its front. Say whether both sides still wait."""
    sides = 0
    for queue in range(3):
        front, head = _front(stack, queue), stack[_HEADS + queue]
        count = stack[_TAILS + queue] - head
        for i in range(count):
            stack[u(front + i)] = entry = stack[u(head + i)]
            sides |= 1 + (entry & _SIDE != 0)
        stack[_HEADS + queue], stack[_TAILS + queue] = front, front + count
    return sides == 3


@inline
def _most_singles(stack: Words) -> int:
    """Return how far the longer of the queues of single moves reaches."""
    return max(stack[_TAILS + 1] - _front(stack, 1), stack[_TAILS + 2] - _front(stack, 2))


@inline
def _spread(road: Words, pitch: int, work: Work, parity: int) -> tuple[int, int]:
    """Return how many meetings are listed, or a status; and the notes in the log."""
    (marks, log, stack), stride = work, 1 if parity == sample.NO_LATTICE else 2
    seen, meetings, notes, singles, last = marks.view(np.uint8), 0, 0, 0, 0
    while True:
        queue, entry = _nearest(stack, 0)
        if queue < 0 or (meetings and _is_after(entry, last)):
            return meetings, notes
        stack[_HEADS + queue] += 1
        here = _position(entry)
        window, mark = hops.window_at(road, pitch, here), seen[u(here)]
        before, notes, singles = notes, note(log, notes, here >> 3), singles + 1
        if window & _OWN_CELL and not mark:
            seen[u(here)] = entry & _SIDE + _HEADING
            is_room = stride == 2 and plane_row(here >> 6, pitch) + here & 1 == parity
            _move(stack, seen, entry, window, pitch, stride, is_room)
        elif window & _OWN_CELL and (mark ^ entry) & _SIDE:
            if meetings == _MOST_MEETINGS:
                return UNSUITED, notes
            if not meetings:  # any shorter route meets within one more hop
                last = wrapping_add(entry | low_bits(_LENGTH_SHIFT), 2 * STRAIGHT << _LENGTH_SHIFT)
            stack[_MEETINGS + meetings], meetings = entry, meetings + 1
        first = stack[_HEADS]
        if not meetings:
            _hop(road, pitch, seen, stack, stride)
        for i in range(min(stack[_HEADS] - first, log.size - notes)):
            log[u(notes + i)] = _position(stack[u(first + i)]) >> 3
        notes += stack[_HEADS] - first
        poll_between(POLL_STEPS >> 1, before, notes)
        is_stale = stack[_HEADS] - FRONT > max(CHUNK, stack[_TAILS] - stack[_HEADS])
        if is_stale or _most_singles(stack) >= _MOST_WAITING:
            if not (_slide_all(stack) or meetings):
                return NO_ROUTE, notes
            if 2 * _most_singles(stack) > _MOST_WAITING:
                return UNSUITED, notes
        if singles > _FREE_SINGLES + _SINGLES_A_HOP * (notes - singles):
            return UNSUITED, notes
        if stack[_TAILS] + CHUNK_ROOM > stack.size + _SINGLES:
            return NO_ROOM, notes


@kernel
def search(grid: Grid, start: int, goal: int, work: Work, rules: None) -> Outcome:
    """Leave a shortest route for `trail.trace`, unless the ground turns out to be wide."""
    pitch, (marks, log, whole) = grid.pitch, work
    if start == goal:
        whole[FRONT] = start
        return by_steps(1)
    road, stack = dead_ends.for_route(grid, start, goal, _WORTH, whole)
    if stack.size + _SINGLES < FRONT + 2 * CHUNK_ROOM:
        return by_steps(NO_ROOM)
    parity = sample.room_parity(sample.sample(grid, start, goal))
    first = 4 * _STRAIGHTS + 1 if parity == sample.NO_LATTICE else 1
    left, up = _onwards(first, pitch), _onwards(first + 1, pitch)
    tabulate(stack, left, up, _onwards(first + 2, pitch), _onwards(first + 3, pitch))
    for queue in range(3):
        stack[_HEADS + queue] = stack[_TAILS + queue] = _front(stack, queue)
    for end in (start << _POSITION_SHIFT, goal << _POSITION_SHIFT | _SIDE):
        stack[u(stack[_TAILS + _DIAGONALS])] = end | _AT_END
        stack[_TAILS + _DIAGONALS] += 1
    meetings, notes = _spread(road, pitch, Work(marks, log, stack), parity)
    outcome = _best_route(marks, pitch, stack, meetings) if meetings > 0 else by_steps(meetings)
    wipe(marks, PLANES * road.size, log, notes)
    return outcome
