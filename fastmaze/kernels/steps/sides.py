"""One side of a breadth-first search from both ends. It moves in *rounds* of whole levels.

Between rounds a side has seen exactly the cells within RADIUS hops of its end. Those of its last
round lie in order at the front of its queue. Neither side writes what the other does, so two
threads can move them at once.
"""

from typing import NamedTuple

from fastmaze.kernels.steps import hops
from fastmaze.kernels.steps.frontier import CHUNK, CHUNK_ROOM, FRONT, level_of, slide
from fastmaze.kernels.support.compiler import inline, subroutine
from fastmaze.kernels.support.interrupts import POLL_STEPS, poll_every
from fastmaze.kernels.support.intrinsics import keep_separate, u
from fastmaze.kernels.support.layout import Grid, Words, layer_rows

# The words of a side's state. First come places in the stack: the last round's cells end at KEPT.
KEPT, HEAD, TAIL = range(3)
LEVELS = 3  # what sliding has taken off the levels in the queue
RADIUS, LAST_RADIUS, SEEN, IS_FULL = range(4, 8)
END, PLACE = 8, 9  # its end's position, and a place on the route
SEEDS = 10  # up to four positions on level 0
STATE_WORDS = 24  # so that two states share no cache line

_ROUNDS = 32  # a round is this share of the work so far, so that the last overshoots little
_LEVELS = 2  # or at least so many, since sides end on whole levels and should end together
_LEAST_QUOTA, _MOST_QUOTA = 64, 1 << 15  # cells; the entries of a round should stay in cache


class Side(NamedTuple):
    state: Words
    marks: Words
    log: Words
    front: int  # of its queue in the stack
    limit: int


@inline
def _take_all(
    road: Words, grid: Grid, stack: Words, side: Side, end: int, stride: int
) -> tuple[int, int, int]:
    kept, head, tail = side.state[KEPT], side.state[HEAD], side.state[TAIL]
    levels = side.state[LEVELS]
    while head < min(tail, end):
        entry = stack[u(kept)] = stack[u(head)]
        tail, is_new = hops.take(road, grid, side.marks, stack, tail, entry, levels, stride)
        kept, head = kept + is_new, head + 1
    return kept, head, tail


@subroutine
def _take_chunk(road: Words, grid: Grid, stack: Words, side: Side, end: int, stride: int) -> None:
    keep_separate()
    if stride == 2 and not layer_rows(grid):  # a constant argument gives each its own code
        places = _take_all(road, grid, stack, side, end, 2)
    else:
        places = _take_all(road, grid, stack, side, end, 1)
    side.state[KEPT], side.state[HEAD], side.state[TAIL] = places


@inline
def quota_after(seen: int, widest: int) -> int:
    """Return the entries for a round, given the cells seen so far and the longest queue."""
    return min(max(_LEAST_QUOTA, seen // _ROUNDS, _LEVELS * widest), _MOST_QUOTA)


@inline
def advance(road: Words, grid: Grid, stack: Words, side: Side, quota: int, stride: int) -> None:
    """Take `quota` entries, and then the rest of their last level."""
    state, _, log, front, limit = side
    state[LEVELS] += slide(stack, front, state[HEAD], state[TAIL])
    state[KEPT], state[HEAD], state[TAIL] = front, front, front + state[TAIL] - state[HEAD]
    end, state[LAST_RADIUS] = front + quota, state[RADIUS]
    while state[HEAD] < min(state[TAIL], end):
        if state[TAIL] + CHUNK_ROOM > limit:
            state[IS_FULL] = True
            return
        _take_chunk(road, grid, stack, side, min(end, state[HEAD] + CHUNK), stride)
        last = level_of(stack[u(state[HEAD] - 1)])
        while state[HEAD] <= end < state[TAIL] and level_of(stack[u(end)]) == last:
            end += 1
    for i in range(min(state[KEPT] - front, log.size - state[SEEN])):
        log[u(state[SEEN] + i)] = hops.word_of(stack[u(front + i)])
    state[SEEN] += state[KEPT] - front
    if state[KEPT] > front:
        state[RADIUS] = state[LEVELS] + level_of(stack[u(state[KEPT] - 1)])


@inline
def _has_seen(side: Side, entry: int, stride: int) -> bool:
    return hops.mark_at(side.marks, hops.position_in(entry), stride) != 0


@inline
def have_met(stack: Words, one: Side, other: Side, stride: int) -> bool:
    """Sides that share a cell have one on the edge of `one`, unless it has the other's end."""
    for at in range(SEEDS, SEEDS + 4):
        if hops.mark_at(one.marks, other.state[at], stride):
            return True
    for at in range(one.state[KEPT] - 1, one.front - 1, -1):
        if one.state[LEVELS] + level_of(stack[u(at)]) < one.state[RADIUS]:
            break
        if _has_seen(other, stack[u(at)], stride):
            return True
    return False


@inline
def meet(stack: Words, one: Side, other: Side, stride: int) -> int:
    """Return a cell on a shortest route, and set each side's RADIUS to how far it lies from it.

    The sides shared no cell before their last round. Play it again, one side after the other: the
    first cell that a side takes and the other has seen is on that other's edge.
    """
    levels = one.state[LEVELS]
    for entry in stack[one.front : one.state[KEPT]]:
        one.marks[u(hops.word_of(entry))] ^= hops.mark_of(entry, levels, stride)
    for entry in stack[other.front : other.state[KEPT]]:
        if _has_seen(one, entry, stride):
            one.state[RADIUS] = one.state[LAST_RADIUS]
            other.state[RADIUS] = other.state[LEVELS] + level_of(entry)
            return hops.position_in(entry)
    for entry in stack[one.front : one.state[KEPT]]:
        one.marks[u(hops.word_of(entry))] ^= hops.mark_of(entry, levels, stride)
        if _has_seen(other, entry, stride):
            break
    one.state[RADIUS] = levels + level_of(entry)
    return hops.position_in(entry)


@inline
def walk_back(grid: Grid, stack: Words, side: Side, way: int, stride: int) -> None:
    """Write the route from the cell at PLACE to the side's end, which is RADIUS hops away."""
    at = FRONT + side.state[PLACE]
    here = stack[u(at)]
    for level in range(side.state[RADIUS] - 1, -1, -1):
        if stride == 2:
            stack[u(at + way)], here = hops.room_before(grid.road, grid.pitch, side.marks, here)
        else:
            here = hops.cell_before(grid, side.marks, here, level)
        at += way * stride
        stack[u(at)] = here
        poll_every(POLL_STEPS, level)
