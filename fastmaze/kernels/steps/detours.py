"""Routes and fields over open ground, a word at a time.

For a route this is A*: a step either nears the goal or is a *detour*, which lengthens the route by
two. For a field, a step either leaves the source behind or is a detour. Either way, level n holds
the cells that need n detours, and floods by its free steps with shifts and carries, in any order.
The goal, or the source, is the *centre*.
"""

from typing import Any

from numpy.typing import NDArray

from fastmaze.kernels.steps import reach, sample
from fastmaze.kernels.steps.frontier import FRONT, entry_of, fill_moves, position_in
from fastmaze.kernels.steps.levels import (
    PLANES,
    SPREAD,
    forget,
    offer,
    offer_across,
    sides_of,
    take,
    unseen,
)
from fastmaze.kernels.steps.trail import PHASE, step_back
from fastmaze.kernels.support.compiler import inline, kernel, subroutine
from fastmaze.kernels.support.interrupts import POLL_STEPS, poll_every
from fastmaze.kernels.support.intrinsics import (
    choose,
    count_ones,
    prefetch,
    rarely,
    rotate_down,
    shift_down,
    trailing_zeros,
    u,
)
from fastmaze.kernels.support.layout import (
    TOP_BIT,
    Grid,
    Words,
    dense_row,
    layer_of,
    layer_rows,
    layer_words,
    least_steps,
    plane_row,
    run_leftwards,
    run_rightwards,
    run_starts,
    without_first_run,
)
from fastmaze.kernels.support.marks import note, wipe
from fastmaze.kernels.support.protocol import (
    FILLED,
    JOINED,
    NO_ROOM,
    NO_ROUTE,
    UNFINISHED,
    UNSUITED,
    Outcome,
    Query,
    Work,
    by_steps,
)

JUMPED_WORDS = 1 << 22  # on a larger plane, the jump search would take too much memory

_TRIAL_WORDS = 512  # a search that has visited fewer is too short to need a check for a route
_OPEN_PROGRESS = 16  # cells gained for each detour, on ground that a flood crosses quickly
_FREE_DETOURS, _PROGRESS = 8, 7  # with fewer cells gained for each, breadth-first search is faster
_CELLS_A_RUN, _CELLS_A_VISIT = 16, 2  # likewise for a field, with shorter runs or fewer cells
_REVIEW_VISITS = 1 << 10  # before the first look at whether a field pays
_WORDS_A_VISIT = 7  # turning so many words for the jump search takes as long as a visit
_ROWS_AHEAD = 8  # a detour often adds one column, each cell of it on another line of cache
_WORD_ROOM = 16  # what one word can add to the lists

_TRIAL, _ENDLESS = 1 << 61, 1 << 62  # budgets of visits that are never spent

_RISING_PHASE = -0x3333333333333334  # bit 1 of 0, 1, 2, 3, ...
_FALLING_PHASE = 0x6666666666666666  # bit 1 of 0, -1, -2, -3, ...


@inline
def _phases(in_line: int, offset: int, east: int) -> int:
    """Return a word's phases, where the distance peaks at `in_line` in the goal's column."""
    rising = rotate_down(_RISING_PHASE, in_line - offset)
    return rising & ~east | rotate_down(_FALLING_PHASE, -in_line - offset) & east


@subroutine
def _walk_back(marks: Words, grid: Grid, stack: Words, goal: int, count: int) -> None:
    fill_moves(stack, grid.pitch * PLANES, 0)
    entry, stack[u(FRONT + count - 1)] = entry_of(goal, SPREAD), goal
    for distance in range(count - 2, -1, -1):
        entry = step_back(marks, SPREAD, grid, stack, entry, distance)
        stack[u(FRONT + distance)] = position_in(entry, SPREAD)
        poll_every(POLL_STEPS, distance)


@inline
def _write(field: NDArray[Any], at: int, cells: int, in_line: int, offset: int) -> None:
    """Write the distances of a word's `cells`. That of its column `offset` would be `in_line`."""
    if cells == -1:  # a loop of known length becomes a few vector stores
        for col in range(64):
            field[u(at + col)] = in_line + abs(col - offset)
        return
    while cells:
        first, rest = trailing_zeros(cells), without_first_run(cells)
        field[u(at + first)] = in_line + abs(first - offset)
        for col in range(first + 1, first + count_ones(cells ^ rest)):
            field[u(at + col)] = in_line + abs(col - offset)
        cells = rest


@inline
def _has_long_runs(road: Words) -> bool:
    surplus = 0
    for word in range(road.size):
        surplus += count_ones(road[u(word)]) - _CELLS_A_RUN * count_ones(run_starts(road[u(word)]))
    return surplus >= 0


@inline
def _review(level: int, progress: int, is_long_trial: bool) -> int:
    """Return why a search for a route should stop, or NO_ROUTE."""
    if level > _FREE_DETOURS + progress // _PROGRESS:
        return UNSUITED
    return UNFINISHED if is_long_trial and _OPEN_PROGRESS * level < progress else NO_ROUTE


@inline
def _sweep(
    grid: Grid,
    start: int,
    centre: int,
    work: Work,
    field: NDArray[Any],
    inwards: bool,
    budget: int,
) -> int:
    """Flood outwards from `centre` into `field`, or `inwards` from `start`. Return a status."""
    road, pitch, (marks, log, stack) = grid.road, grid.pitch, work
    words = stack[FRONT:]
    centre_row = plane_row(centre >> 6, pitch)
    centre_col, centre_bit = centre - centre_row * pitch * 64, 1 << (centre & 63)
    nearest = direct = least_steps(grid, start, centre)
    level = visits = written = later = 0
    now = offer(marks, words, 0, 0, start >> 6, 1 << (start & 63))
    outcome = NO_ROUTE
    while outcome == NO_ROUTE and now + later:
        if now == 0:
            level, now, later = level + 1, later, 0
        if inwards:
            is_long = visits > _TRIAL_WORDS + (0 if level else direct)
            outcome = _review(level, direct - nearest, budget == _TRIAL and is_long)
            outcome = UNSUITED if visits > budget else outcome
            if outcome != NO_ROUTE:
                break
        this, following = level & 1, ~level & 1
        now -= 1
        word = words[u(2 * now + this)]
        row = plane_row(word, pitch)
        offset = centre_col - (word - row * pitch) * 64  # the centre's column, from this word
        west, east = sides_of(offset)
        in_line = ~(west | east)
        leftwards, rightwards = (east, west) if inwards else (~east, ~west)  # cells that go so free
        deep = layer_of(grid, centre_row) - layer_of(grid, row)  # the layers to go to the centre's
        down = centre_row - deep * layer_rows(grid) - row
        gap, onwards = abs(down), choose((down > 0) == inwards, pitch, -pitch)
        got = 0
        while True:  # sweep this column of words by free steps
            at, free = word * PLANES, unseen(road, marks, word)
            got = (got | take(marks, this, word)) & free
            if inwards or got:  # beside a field, wiping all the marks costs little
                visits = note(log, visits, at) if inwards else visits + 1
                poll_every(POLL_STEPS >> 2, visits)
            if got == 0:
                break
            if got & leftwards:
                got |= run_leftwards(got & leftwards, free & (leftwards | in_line))
            got |= run_rightwards(got & rightwards, free & (rightwards | in_line))
            marks[u(at)] |= got
            if inwards:
                marks[u(at + PHASE)] |= got & _phases(
                    direct + 2 * level - gap - abs(deep), offset, east
                )
            else:
                first = dense_row(grid, row) * grid.width + centre_col - offset
                _write(field, first, got, 2 * level + gap + abs(deep), offset)
                way = choose(onwards < 0, -1, 1)
                prefetch(field, first + _ROWS_AHEAD * way * grid.width + trailing_zeros(got))
                row, written = row + way, written + count_ones(got)

            sideways = shift_down(got & ~leftwards, 1) | (got & ~rightwards) << 1
            later = offer(marks, words, later, following, word, sideways & free & ~got)
            behind = word - onwards
            back = got & unseen(road, marks, behind)
            if not inwards and gap == 0:
                now = offer(marks, words, now, this, behind, back)
            else:
                later = offer(marks, words, later, following, behind, back)
            if layer_rows(grid):
                for way in (-1, 1):
                    other = word + way * layer_words(grid)
                    cells = got & unseen(road, marks, other)
                    if (way * deep > 0) == inwards:
                        now = offer(marks, words, now, this, other, cells)
                    else:
                        later = offer(marks, words, later, following, other, cells)
            if got & (TOP_BIT | 1):
                for side in (-1, 1):
                    if leftwards & 1 if side < 0 else rightwards & TOP_BIT:
                        now = offer_across(road, marks, words, now, this, word, side, got)
                    else:
                        later = offer_across(road, marks, words, later, following, word, side, got)
            if rarely(2 * max(now, later) + _WORD_ROOM > words.size):
                outcome = NO_ROOM
                break
            word += onwards
            if inwards and gap == 0:
                later = offer(marks, words, later, following, word, got & unseen(road, marks, word))
                if got & centre_bit & in_line and not deep:
                    outcome = direct + 2 * level + 1
                break
            gap += -1 if inwards else 1
        if inwards:
            nearest = min(nearest, gap + abs(deep) + max(offset - 63, -offset, 0))
        elif visits > _REVIEW_VISITS and written < _CELLS_A_VISIT * visits:
            outcome = UNSUITED

    forget(marks, words, now, level & 1)
    forget(marks, words, later, ~level & 1)
    outcome = NO_ROOM if outcome > words.size else outcome
    if inwards and outcome > 0:
        _walk_back(marks, grid, stack, centre, outcome)
    wipe(marks, road.size * PLANES, log, visits if inwards else log.size)
    return outcome


@kernel
def search(grid: Grid, start: int, goal: int, work: Work, rules: None) -> Outcome:
    """Leave a shortest route in the stack for `trail.trace`, unless the ground is UNSUITED.

    Where the jump search would take over, give up early. Elsewhere start with a trial, which ends
    once it is clear that the ground is open and that the search is not a short one. A flood is
    then cheap, and much the fastest proof that there is no route.
    """
    budget = _TRIAL
    may_jump = grid.road.size <= JUMPED_WORDS and not layer_rows(grid)
    if may_jump and sample.has_long_runs(sample.sample(grid, start, goal)):
        budget = _TRIAL_WORDS + grid.road.size // _WORDS_A_VISIT
    while True:
        count = _sweep(grid, start, goal, work, work.stack[:0], True, budget)
        if count == UNFINISHED:
            count, _ = reach.search(grid, start, goal, work, None)
        if count != JOINED:
            return by_steps(count)
        budget = _ENDLESS


@kernel
def flood(grid: Grid, query: Query, work: Work, rules: None) -> Outcome:
    """Fill the field from one source, with no limit, unless UNSUITED."""
    if not _has_long_runs(grid.road):
        return UNSUITED, 0.0
    outcome = _sweep(grid, query.sources[0], query.sources[0], work, query.field, False, _ENDLESS)
    return FILLED if outcome == NO_ROUTE else outcome, 0.0
