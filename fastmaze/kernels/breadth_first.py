"""Shortest routes by breadth-first search from both ends: the fastest way along corridors."""

from fastmaze.kernels.compiler import inline, kernel
from fastmaze.kernels.frontier import CHUNK, CHUNK_ROOM, expand, split_moves, tidy
from fastmaze.kernels.intrinsics import choose, rarely, u
from fastmaze.kernels.layout import NO_ROOM, NO_ROUTE, Words, bit_at, set_bit
from fastmaze.kernels.marks import note_all, wipe
from fastmaze.kernels.trail import PHASE, PLANES, SPREAD, cell_of, entry_of, step_back

_FROM_GOAL = 2 << 6  # an entry with this bit is in the second pair of marks


@inline
def _set_phase(marks: Words, entry: int, level: int) -> None:
    marks[u((entry >> 6) + PHASE)] |= (level >> 1 & 1) << (entry & 63)


@inline
def _both_sides_live(queue: Words, head: int, tail: int) -> bool:
    for i in range(head + 1, tail):  # noqa: SIM110
        if (queue[u(i)] ^ queue[u(head)]) & _FROM_GOAL:
            return True
    return False


@inline
def _walk_outwards(
    marks: Words, pitch: int, moves: Words, meeting: int, steps: int, out: Words
) -> None:
    """Write both halves of the route in one loop, so that their latencies overlap."""
    to_start, to_goal = meeting & ~_FROM_GOAL, meeting | _FROM_GOAL
    half = steps >> 1
    out[u(steps - half)] = cell_of(meeting, pitch)
    if steps & 1:
        to_start = step_back(marks, pitch, moves, to_start, half)
        out[u(half)] = cell_of(to_start, pitch)
    for distance in range(half - 1, -1, -1):
        to_start = step_back(marks, pitch, moves, to_start, distance)
        to_goal = step_back(marks, pitch, moves, to_goal, distance)
        out[u(distance)] = cell_of(to_start, pitch)
        out[u(steps - distance)] = cell_of(to_goal, pitch)


@kernel
def search(
    road: Words, pitch: int, start: int, goal: int, marks: Words, log: Words, stack: Words
) -> int:
    """Leave a shortest route's cells in `stack` for `trail.trace`, and return their number.

    One queue holds both sides, level by level, the start's side first. So the first cell taken
    that the other side has seen is the middle of a shortest route.
    """
    moves, queue = split_moves(stack, pitch * PLANES)
    queue[0], queue[1] = entry_of(start), entry_of(goal) | _FROM_GOAL
    set_bit(marks, queue[0])
    set_bit(marks, queue[1])
    head = level = notes = 0
    tail = level_end = 2
    met, outcome = False, NO_ROUTE
    while True:
        for _ in range(CHUNK):
            entry = queue[u(head)]
            if rarely(bit_at(marks, entry ^ _FROM_GOAL) != 0):
                met = True
                break
            _set_phase(marks, entry, level)
            tail = expand(road, pitch, marks, SPREAD, moves, queue, tail, entry)
            head += 1
            if rarely(head == tail):
                break
            level += head == level_end
            level_end = choose(head == level_end, tail, level_end)
        if met or head == tail:
            break
        slid, notes = tidy(queue, head, tail, log, notes)
        head, tail, level_end = head - slid, tail - slid, level_end - slid
        if tail + CHUNK_ROOM > queue.size:
            outcome = NO_ROOM
            break
        if slid and not _both_sides_live(queue, head, tail):
            break

    notes = note_all(log, notes, queue, tail)
    if met:
        for i in range(head, tail):
            _set_phase(marks, queue[u(i)], level + (i >= level_end))
        meeting = queue[u(head)]
        steps = 2 * level + (meeting & _FROM_GOAL != 0)
        outcome = steps + 1 if steps < queue.size else NO_ROOM
        if outcome > 0:
            _walk_outwards(marks, pitch, moves, meeting, steps, queue)
    wipe(marks, road.size * PLANES, log, notes)
    return outcome
