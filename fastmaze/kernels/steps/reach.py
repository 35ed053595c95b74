"""Whether two cells are joined: flood whole runs, heading for the goal, in a box that grows."""

from fastmaze.kernels.steps.frontier import beside
from fastmaze.kernels.support.compiler import inline, kernel, subroutine
from fastmaze.kernels.support.interrupts import POLL_STEPS, poll_every
from fastmaze.kernels.support.intrinsics import choose, keep_separate, rarely, shift_down, u
from fastmaze.kernels.support.layout import (
    TOP_BIT,
    Grid,
    Words,
    layer_words,
    offsets,
    over_edge,
    plane_row,
    run_leftwards,
    run_rightwards,
)
from fastmaze.kernels.support.marks import note, wipe
from fastmaze.kernels.support.protocol import CLIPPED, JOINED, NO_ROOM, NO_ROUTE, Outcome, Work

_FIRST_REACH = 8  # cells: enough to find that a goal is walled in
_GROWTH = 8  # of the box, so that the floods that are clipped cost little beside the last
_LEEWAY = 3  # the second box is so many times the gap between the ends
_WORD_ROOM = 24  # what one word can add to the stack
_SHAFT = 8  # rows in which the same cells are road, after which more are likely
_LONGEST_SHAFT, _POLL_SHAFTS = 1 << 10, 1 << 10  # so that polls stay milliseconds apart


@inline
def _push(stack: Words, top: int, direction: int, word: int, cells: int) -> int:
    stack[u(top)], stack[u(top + 1)] = word, cells
    return top + choose(cells != 0, 2 * direction, 0)


@subroutine
def _down_shaft(
    road: Words, work: Work, visits: int, word: int, step: int, cells: int, rows: int
) -> tuple[int, int]:
    """Mark `cells` for up to so many rows on, while they have no way out sideways.

    Return the last word that was marked, and the notes in the log.
    """
    keep_separate()
    (seen, log, _), around = work, cells | beside(cells)
    for _ in range(rows):
        if (road[u(word + step)] ^ cells) & around | seen[u(word + step)] & cells:
            break
        word += step
        seen[u(word)] |= cells
        visits = note(log, visits, word)
    return word, visits


@subroutine
def spread(
    grid: Grid, source: int, target: int, centre: int, reach: int, work: Work, visits: int
) -> tuple[int, int]:
    """Mark what `source` leads to, no further than about `reach` rows or columns from `centre`.

    Return a status and the notes in the log, which had `visits`. Words waiting lie at the bottom of
    the stack. Those that lead sideways away from the target wait at its top, to go last.
    """
    road, pitch, (seen, log, stack) = grid.road, grid.pitch, work
    centre_row, target_row = plane_row(centre >> 6, pitch), plane_row(target >> 6, pitch)
    centre_col, target_col = (centre >> 6) - centre_row * pitch, (target >> 6) - target_row * pitch
    first_word, end_word = (centre_row - reach) * pitch, (centre_row + reach + 1) * pitch
    near, far = _push(stack, 0, 1, source >> 6, 1 << (source & 63)), stack.size - 2
    outcome, layer, last, repeats, shafts = NO_ROUTE, layer_words(grid), 0, 0, 0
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
                outcome = CLIPPED
                break
            if beside(got) & free & ~got:
                got = run_rightwards(got, free) | run_leftwards(got, free)
            seen[u(word)] |= got
            visits = note(log, visits, word)
            behind = word - onwards
            near = _push(stack, near, 1, behind, got & road[u(behind)] & ~seen[u(behind)])
            if layer:
                for way in (-layer, layer):  # that towards the target comes second, so goes first
                    other = word + choose(onwards > 0, way, -way)
                    near = _push(stack, near, 1, other, got & road[u(other)] & ~seen[u(other)])
            if rarely(got & (TOP_BIT | 1) != 0):
                col = word - plane_row(word, pitch) * pitch
                for side in (-1, 1):
                    cells = over_edge(got, side) & road[u(word + side)] & ~seen[u(word + side)]
                    if cells and abs(col + side - centre_col) > (reach >> 6) + 1:
                        outcome = CLIPPED
                    elif side * (target_col - col) > 0:
                        near = _push(stack, near, 1, word + side, cells)
                    else:
                        far = _push(stack, far, -1, word + side, cells)
            poll_every(POLL_STEPS >> 2, visits)
            if rarely(near + _WORD_ROOM > far):
                return NO_ROOM, visits
            last, repeats = got, choose(got == last, repeats + 1, 0)
            if rarely(repeats == _SHAFT) and not (layer or got & (TOP_BIT | 1)):
                row, repeats = plane_row(word, pitch), 0
                for way in (-1, 1):  # stop short of the box, and of the target's row
                    rows = reach - way * (row - centre_row)
                    if way * (target_row - row) > 0:
                        rows = min(rows, abs(target_row - row) - 1)
                    end, visits = _down_shaft(
                        road, work, visits, word, way * pitch, got, min(rows, _LONGEST_SHAFT)
                    )
                    near = _push(stack, near, 1, end + way * pitch, got)
                poll_every(_POLL_SHAFTS, shafts)
                shafts += 1
            if rarely(u(word - target_row * pitch) < u(pitch)):  # turn neither way past the target
                near = _push(stack, near, 1, word + onwards, got)
                if word == target >> 6 and shift_down(got, target) & 1:
                    outcome, near, far = JOINED, 0, stack.size - 2
                break
            word += onwards
    return outcome, visits


@inline
def widened(grid: Grid, reach: int, start: int, goal: int) -> int:
    """Return the reach of the next box. The last holds the whole grid."""
    reach = max(_GROWTH * reach, _LEEWAY * max(offsets(start, goal, grid.pitch)))
    whole = max(grid.road.size // grid.pitch, 64 * grid.pitch)
    return whole if _GROWTH * reach > whole else reach


@kernel
def search(grid: Grid, start: int, goal: int, work: Work, rules: None) -> Outcome:
    """Return JOINED, NO_ROUTE or NO_ROOM.

    The ends take turns, in ever larger boxes, so that neither a wrong turn near the goal nor a
    goal that is walled in costs the whole grid.
    """
    source, target, reach = goal, start, _FIRST_REACH
    while True:
        outcome, visits = spread(grid, source, target, source, reach, work, 0)
        wipe(work.marks, grid.road.size, work.log, visits)
        if outcome != CLIPPED:
            return outcome, 0.0
        source, target, reach = target, source, widened(grid, reach, start, goal)


@kernel
def trace(stack: Words, pitch: int, cells: Words) -> None:
    """A flood keeps no route."""
