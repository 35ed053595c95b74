"""Whether two cells are joined: flood whole runs, heading for the goal, in a box that grows."""

from fastmaze.kernels.compiler import inline, kernel
from fastmaze.kernels.interrupts import POLL_MASK, poll
from fastmaze.kernels.intrinsics import choose, rarely, shift_down, u
from fastmaze.kernels.layout import (
    NO_ROOM,
    NO_ROUTE,
    TOP_BIT,
    Words,
    offsets,
    plane_row,
    run_leftwards,
    run_rightwards,
)
from fastmaze.kernels.marks import note, wipe

JOINED = 1
_CLIPPED = -2  # the box kept the flood from some cells


@inline
def _push(stack: Words, top: int, direction: int, word: int, cells: int) -> int:
    stack[u(top)], stack[u(top + 1)] = word, cells
    return top + choose(cells != 0, 2 * direction, 0)


@inline
def _flood(
    road: Words,
    pitch: int,
    source: int,
    target: int,
    reach: int,
    seen: Words,
    log: Words,
    stack: Words,
) -> int:
    """Flood no further than about `reach` rows or columns from `source`.

    Words waiting lie at the bottom of `stack`. Those that lead sideways away from the target wait
    at a second end, until nothing else is left.
    """
    source_row, target_row = plane_row(source >> 6, pitch), plane_row(target >> 6, pitch)
    source_col, target_col = (source >> 6) - source_row * pitch, (target >> 6) - target_row * pitch
    first_word, end_word = (source_row - reach) * pitch, (source_row + reach + 1) * pitch
    near, far = _push(stack, 0, 1, source >> 6, 1 << (source & 63)), stack.size - 2
    visits, outcome = 0, NO_ROUTE
    while near or far < stack.size - 2:
        if near:
            near -= 2
            word, got = stack[u(near)], stack[u(near + 1)]
        else:
            far += 2
            word, got = stack[u(far)], stack[u(far + 1)]
        onwards = choose(word < target_row * pitch, pitch, -pitch)
        while True:  # sweep this column of words until the flood dries up
            free = road[u(word)] & ~seen[u(word)]
            got = free & (got | seen[u(word - pitch)] | seen[u(word + pitch)])
            if got == 0:
                break
            if rarely(u(word - first_word) >= u(end_word - first_word)):
                outcome = _CLIPPED
                break
            got = run_rightwards(got, free) | run_leftwards(got, free)
            seen[u(word)] |= got
            visits = note(log, visits, word)
            behind = word - onwards
            near = _push(stack, near, 1, behind, got & road[u(behind)] & ~seen[u(behind)])
            if rarely(got & (TOP_BIT | 1) != 0):
                col = word - plane_row(word, pitch) * pitch
                for side in (-1, 1):
                    edge = choose(side < 0, got << 63, shift_down(got, 63))
                    cells = edge & road[u(word + side)] & ~seen[u(word + side)]
                    if cells and abs(col + side - source_col) > (reach >> 6) + 1:
                        outcome = _CLIPPED
                    elif side * (target_col - col) > 0:
                        near = _push(stack, near, 1, word + side, cells)
                    else:
                        far = _push(stack, far, -1, word + side, cells)
            if rarely((visits & POLL_MASK >> 2 == 0) | (near + 16 > far)):
                poll()
                if near + 16 > far:
                    return NO_ROOM
            if rarely(u(word - target_row * pitch) < u(pitch)):  # turn neither way past the target
                near = _push(stack, near, 1, word + onwards, got)
                if word == target >> 6 and shift_down(got, target) & 1:
                    outcome, near, far = JOINED, 0, stack.size - 2
                break
            word += onwards
    wipe(seen, road.size, log, visits)
    return outcome


@kernel
def search(
    road: Words, pitch: int, start: int, goal: int, seen: Words, log: Words, stack: Words
) -> int:
    """Return JOINED, NO_ROUTE or NO_ROOM.

    The ends take turns, in ever larger boxes, so that neither a wrong turn near the goal nor a
    goal that is walled in costs the whole grid.
    """
    rows, cols = offsets(start, goal, pitch)
    source, target, reach = goal, start, 8
    while True:
        outcome = _flood(road, pitch, source, target, reach, seen, log, stack)
        if outcome != _CLIPPED:
            return outcome
        source, target, reach = target, source, max(8 * reach, 3 * max(rows, cols))
        if 8 * reach > max(road.size // pitch, 64 * pitch):
            reach = max(road.size // pitch, 64 * pitch)
