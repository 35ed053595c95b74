"""Shortest routes by A*, a word at a time: the fastest way over open ground.

A step either nears the goal or is a *detour*, which lengthens the route by two. Level n holds the
cells that need n detours, and floods towards the goal with shifts and carries, in any order.
"""

from fastmaze.kernels.compiler import inline, kernel, subroutine
from fastmaze.kernels.frontier import FRONT, entry_of, fill_moves
from fastmaze.kernels.interrupts import POLL_MASK, poll
from fastmaze.kernels.intrinsics import choose, rarely, rotate_down, shift_down, u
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
from fastmaze.kernels.levels import WINDING, forget, offer, offer_across, sides_of, take, unseen
from fastmaze.kernels.marks import note, wipe
from fastmaze.kernels.trail import PHASE, PLANES, SPREAD, step_back

UNFINISHED = -3
_TRIAL_WORDS = 512

_RISING_PHASE = -0x3333333333333334  # bit 1 of 0, 1, 2, 3, ...
_FALLING_PHASE = 0x6666666666666666  # bit 1 of 0, -1, -2, -3, ...


@inline
def _phases(in_line: int, offset: int, east: int) -> int:
    """Return a word's phases, where the distance peaks at `in_line` in the goal's column."""
    rising = rotate_down(_RISING_PHASE, in_line - offset)
    return rising & ~east | rotate_down(_FALLING_PHASE, -in_line - offset) & east


@subroutine
def _walk_back(marks: Words, pitch: int, stack: Words, goal: int, count: int) -> None:
    fill_moves(stack, pitch * PLANES, 1, 0)
    entry = stack[u(FRONT + count - 1)] = entry_of(goal, SPREAD)
    for distance in range(count - 2, -1, -1):
        entry = stack[u(FRONT + distance)] = step_back(marks, pitch, stack, entry, distance)
        if rarely(distance & POLL_MASK == POLL_MASK):
            poll()


@kernel
def search(
    road: Words,
    pitch: int,
    start: int,
    goal: int,
    marks: Words,
    log: Words,
    stack: Words,
    is_trial: bool,
) -> int:
    """Like `breadth_first.search`, but give up when WINDING, or UNFINISHED in a trial.

    A trial ends once it is clear that the ground is open and that the search is not a short one.
    """
    words = stack[FRONT:]
    rows, cols = offsets(start, goal, pitch)
    goal_row = plane_row(goal >> 6, pitch)
    goal_col, goal_bit = goal - goal_row * pitch * 64, 1 << (goal & 63)
    nearest = direct = rows + cols
    level = visits = later = 0
    now = offer(marks, words, 0, 0, start >> 6, 1 << (start & 63))
    outcome = NO_ROUTE
    while outcome == NO_ROUTE and now + later:
        if now == 0:
            level, now, later = level + 1, later, 0
            if level > 8 + (direct - nearest) // 4:
                outcome = WINDING
        is_long = visits > _TRIAL_WORDS + (0 if level else direct)
        if is_trial and is_long and 16 * level < direct - nearest:
            outcome = UNFINISHED
        this, following = level & 1, ~level & 1
        if outcome != NO_ROUTE:
            break
        now -= 1
        word = words[u(2 * now + this)]
        row = plane_row(word, pitch)
        offset = goal_col - (word - row * pitch) * 64  # the goal's column, counted from this word
        west, east = sides_of(offset)
        gap, onwards = abs(goal_row - row), choose(row < goal_row, pitch, -pitch)
        got = 0
        while True:  # sweep this column of words towards the goal's row
            at, free = word * PLANES, unseen(road, marks, word)
            got = (got | take(marks, this, word)) & free
            visits = note(log, visits, at)
            if rarely(visits & POLL_MASK >> 2 == 0):
                poll()
            if got == 0:
                break
            if got & east:
                got |= run_leftwards(got & east, free & ~west)
            got |= run_rightwards(got & west, free & ~east)
            marks[u(at)] |= got
            marks[u(at + PHASE)] |= got & _phases(direct + 2 * level - gap, offset, east)

            sideways = shift_down(got & ~east, 1) | (got & ~west) << 1
            later = offer(marks, words, later, following, word, sideways & free & ~got)
            behind = word - onwards
            later = offer(marks, words, later, following, behind, got & unseen(road, marks, behind))
            if got & (TOP_BIT | 1):
                for side in (-1, 1):
                    if offset < 0 if side < 0 else offset > 63:
                        now = offer_across(road, marks, words, now, this, word, side, got)
                    else:
                        later = offer_across(road, marks, words, later, following, word, side, got)
            if rarely(2 * max(now, later) + 16 > words.size):
                outcome = NO_ROOM
                break
            word += onwards
            if gap == 0:
                later = offer(marks, words, later, following, word, got & unseen(road, marks, word))
                if got & goal_bit & ~(west | east):
                    outcome = direct + 2 * level + 1
                break
            gap -= 1
        nearest = min(nearest, gap + max(offset - 63, -offset, 0))

    forget(marks, words, now, level & 1)
    forget(marks, words, later, ~level & 1)
    outcome = NO_ROOM if outcome > words.size else outcome
    if outcome > 0:
        _walk_back(marks, pitch, stack, goal, outcome)
    wipe(marks, road.size * PLANES, log, visits)
    return outcome
