"""Cheapest routes and fields by tiles, which wait in a heap by the least total that could improve.

A visit settles one tile with `sweeps`, and wakes each neighbour whose cells it could lower. Any
number of threads take tiles from the one heap: each writes only its own, and the order changes no
total. On ground so winding that cells would be faster one by one, the search gives up.
"""

from typing import NamedTuple

import numpy as np

from fastmaze.kernels.support import heap, team
from fastmaze.kernels.support.compiler import inline, kernel, subroutine
from fastmaze.kernels.support.interrupts import poll_every
from fastmaze.kernels.support.intrinsics import (
    bits_of,
    float_of,
    keep_separate,
    trailing_zeros,
    u,
    without_lowest_bit,
)
from fastmaze.kernels.support.layout import (
    Grid,
    Words,
    bits_from,
    cell_at,
    clear_words,
    line_start,
    position_of,
    row_and_col,
)
from fastmaze.kernels.support.protocol import (
    FILLED,
    NO_ROOM,
    SPOILED,
    UNSUITED,
    WANTS_HELP,
    Outcome,
    Query,
    Work,
)
from fastmaze.kernels.weighted import sweeps, walks
from fastmaze.kernels.weighted.lanes import WIDTH, every, get, least_of, where
from fastmaze.kernels.weighted.prices import INFINITY, Rules
from fastmaze.kernels.weighted.sweeps import INNER, SIDE, SPILLS
from fastmaze.kernels.weighted.walks import BEST_TOTAL, Totals

PLANES = walks.PLANES + 1  # the last is for the tiles; a field needs only that and one before it
LEAST_SIDE = 12  # of a grid; on a thinner one, most of a window would be empty
MOST_THREADS = 16  # more would wait for the heap

# A tile has two words in the marks: INFINITY less the key that it waits with, and these flags.
_BUSY, _SEEDED, _HAS_GOAL, _LISTED, _VISITED = (1 << bit for bit in range(5))
# The stack's words after the header. Then come the threads' windows, and the list of tiles.
_STATUS, _WAITING, _AT_WORK, _THREADS, _TOUCHED, _DEBT = range(8, 14)
_OWN_BOARD, _WINDOWS = 16, 16 + team.BOARD_WORDS + 8

_VISIT_WORK = 200  # loading and storing a window take as long as relaxing so many rows
_WORK_A_CELL = 5, 6, 16  # as does taking a cell from buckets; from a heap; and that with diagonals
_HEAPED_RANGE = 8  # costs spread so far below the typical put the queue on its heaps
_CREDIT = 1 << 16  # the work allowed beyond that: a fraction of a millisecond
_HELPED_VISITS = 1 << 7  # fewer are made before a thread could start
_POLL_VISITS = 1 << 10
_ROUNDING = 1 + 2.0**-20  # covers what the sums along any route can lose


class _Space(NamedTuple):
    totals: Totals
    goals: Words  # a plane
    tiles: Words
    stack: Words
    listed: Words
    waiting: Words
    across: int  # tiles in a row


@inline
def _space(grid: Grid, query: Query, work: Work, rules: Rules) -> _Space:
    (marks, _, stack), words, field = work, grid.road.size, query.field
    totals = Totals(field.view(np.int64), 0) if field.size else Totals(marks[:], INFINITY)
    spare = marks[0 if field.size else 64 * words :]
    across, down = (grid.width - 1) // SIDE + 1, (grid.height - 1) // SIDE + 1
    threads = MOST_THREADS if rules.board.size == team.BOARD_WORDS else 1
    rest = stack[_WINDOWS + threads * sweeps.WORDS :]
    tiles = across * down
    return _Space(totals, spare[:words], spare[words:], stack, rest[:tiles], rest[tiles:], across)


@inline
def _flag(space: _Space, tile: int, flags: int) -> None:
    if not space.tiles[u(2 * tile + 1)]:
        space.listed[u(space.stack[_TOUCHED])] = tile
        space.stack[_TOUCHED] += 1
    space.tiles[u(2 * tile + 1)] |= flags | _LISTED


@subroutine
def _wake(space: _Space, tile: int, key: int) -> None:
    """Make a tile wait with `key`, if that is less than it has. A busy one waits once free."""
    tiles, stack = space.tiles, space.stack
    if INFINITY - key <= tiles[u(2 * tile)]:
        return
    tiles[u(2 * tile)] = INFINITY - key
    _flag(space, tile, 0)
    if 2 * stack[_WAITING] + 4 > space.waiting.size:
        stack[_STATUS] = NO_ROOM
    elif not tiles[u(2 * tile + 1)] & _BUSY:
        stack[_WAITING] = heap.push(space.waiting, stack[_WAITING], key, tile)


@inline
def _take(space: _Space) -> tuple[int, int]:
    """Return the next tile that could matter, now busy, and its flags; or -1."""
    tiles, stack, waiting = space.tiles, space.stack, space.waiting
    enough = float_of(stack[BEST_TOTAL]) * _ROUNDING
    while stack[_WAITING] and stack[_STATUS] == FILLED and float_of(waiting[0]) <= enough:
        key, tile = waiting[0], waiting[1]
        stack[_WAITING], flags = heap.pop(waiting, stack[_WAITING]), tiles[u(2 * tile + 1)]
        if tiles[u(2 * tile)] == INFINITY - key and not flags & _BUSY:
            tiles[u(2 * tile)], tiles[u(2 * tile + 1)] = 0, flags & ~_SEEDED | _BUSY | _VISITED
            stack[_AT_WORK] += 1
            return tile, flags
    return -1, 0


@inline
def _pull(grid: Grid, query: Query, rules: Rules, top: int, left: int) -> float:
    """Return the least that it costs from the tile with this first cell to the one goal, or 0."""
    if query.goals.size != 1:
        return 0.0
    row, col = row_and_col(cell_at(query.goals[0], grid.pitch))
    rows, cols = max(0, top - row, row - top - SIDE), max(0, left - col, col - left - SIDE)
    slant = np.sqrt(2) - 1 if rules.diagonal else 1.0
    return rules.least * (max(rows, cols) + slant * min(rows, cols))


@inline
def _note_goals(grid: Grid, space: _Space, top: int, left: int) -> None:
    for row in range(top, min(top + SIDE, grid.height)):
        first = position_of(row, left, grid.pitch)
        goals = bits_from(space.goals, first, 0) & (1 << min(SIDE, grid.width - left)) - 1
        while goals:
            col, goals = trailing_zeros(goals), without_lowest_bit(goals)
            total = walks.total_at(space.totals, row * grid.width + left + col)
            walks.reach_goal(space.stack, first + col, total)


@inline
def _report(
    grid: Grid, query: Query, rules: Rules, space: _Space, window: Words, tile: int
) -> None:
    """Free a tile after its visit, and wake its neighbours."""
    tiles, top, left = space.tiles, tile // space.across * SIDE, tile % space.across * SIDE
    key, tiles[u(2 * tile)] = INFINITY - tiles[u(2 * tile)], 0
    tiles[u(2 * tile + 1)] ^= _BUSY
    space.stack[_AT_WORK] -= 1
    _wake(space, tile, key)
    if tiles[u(2 * tile + 1)] & _HAS_GOAL:
        _note_goals(grid, space, top, left)
    for down in range(-1, 2):
        for right in range(-1, 2):
            total = window[u(SPILLS + (down + 1) * WIDTH + (WIDTH - 1 if right > 0 else right + 1))]
            if total < INFINITY and (down or right):
                pull = _pull(grid, query, rules, top + down * SIDE, left + right * SIDE)
                _wake(space, tile + down * space.across + right, bits_of(float_of(total) + pull))


@inline
def _visit(
    grid: Grid, query: Query, rules: Rules, space: _Space, window: Words, tile: int, flags: int
) -> int:
    """Return how much more work it took than a queue would have."""
    top, left = tile // space.across * SIDE - 1, tile % space.across * SIDE - 1
    cells = sweeps.load(window, grid, space.totals, rules, top, left)
    rows, work = sweeps.settle(window, rules, cells < WIDTH * WIDTH, flags & _SEEDED != 0)
    sweeps.store(window, space.totals, top * grid.width + left, grid.width, rows, query.limit)
    for spills in (SPILLS, SPILLS + 2 * WIDTH):  # its second word stands for the whole side
        window[u(spills + 1)] = bits_of(least_of(where(INNER, get(window, spills), every(np.inf))))
    is_heaped = rules.typical > _HEAPED_RANGE * rules.least
    queued = cells * _WORK_A_CELL[is_heaped * (1 + rules.diagonal)]
    return _VISIT_WORK + work - (0 if flags & _VISITED else queued)


@subroutine
def _labour(grid: Grid, query: Query, work: Work, rules: Rules, board: Words, leads: bool) -> None:
    """Visit tiles while the board is open. The leader closes it, when nobody has any left."""
    keep_separate()
    space, stack = _space(grid, query, work, rules), work.stack
    window, tile, debt, visits, turns = stack[:0], -1, 0, 0, 0
    may_ask = rules.board.size == 1 and not query.field.size
    while team.lock(board):
        if not window.size and board[team.IS_OPEN] and stack[_THREADS] < MOST_THREADS:
            first = line_start(stack, _WINDOWS - 8) + stack[_THREADS] * sweeps.WORDS
            window = stack[first : first + sweeps.WORDS]
            stack[_THREADS] += 1
            sweeps.prepare(window)
        if tile >= 0:
            _report(grid, query, rules, space, window, tile)
            stack[_DEBT] += debt
            if stack[_STATUS] == FILLED and stack[_DEBT] > _CREDIT:
                stack[_STATUS] = SPOILED if query.field.size else UNSUITED
            if stack[_STATUS] == FILLED and may_ask and visits == _HELPED_VISITS:
                stack[_STATUS] = WANTS_HELP
        tile, flags = _take(space) if board[team.IS_OPEN] and window.size else (-1, 0)
        is_over = leads and not stack[_AT_WORK]
        if is_over:
            board[team.IS_OPEN] = False
        team.unlock(board)
        if is_over:
            break
        if tile < 0:
            turns += 1
            team.idle(board, turns)
            continue
        debt = _visit(grid, query, rules, space, window, tile, flags)
        visits, turns = visits + 1, 0
        if leads:
            poll_every(_POLL_VISITS, visits)


@kernel
def assist(grid: Grid, query: Query, work: Work, rules: Rules) -> None:
    _labour(grid, query, work, rules, rules.board, False)


@inline
def _clear(grid: Grid, space: _Space, has_marks: bool) -> None:
    for tile in space.listed[: space.stack[_TOUCHED]]:
        top, left = tile // space.across * SIDE, tile % space.across * SIDE
        if has_marks and space.tiles[u(2 * tile + 1)] & (_SEEDED | _VISITED):
            for row in range(top, min(top + SIDE, grid.height)):
                for col in range(left, min(left + SIDE, grid.width)):
                    space.totals.words[u(row * grid.width + col)] = 0
        space.tiles[u(2 * tile)] = space.tiles[u(2 * tile + 1)] = 0


@inline
def _tile_of(position: int, grid: Grid, space: _Space) -> int:
    row, col = row_and_col(cell_at(position, grid.pitch))
    return row // SIDE * space.across + col // SIDE


@kernel
def flood(grid: Grid, query: Query, work: Work, rules: Rules) -> Outcome:
    space, stack = _space(grid, query, work, rules), work.stack
    if space.waiting.size < sweeps.WORDS:
        return NO_ROOM, 0.0
    # A field must ask before it writes, or the second start would find nothing left to improve.
    tiles_across = query.limit / (SIDE * rules.typical)
    if (
        rules.board.size == 1
        and query.field.size
        and query.sources.size * tiles_across**2 > _HELPED_VISITS
    ):
        return WANTS_HELP, 0.0
    for word in range(walks.HEADER, _WINDOWS):
        stack[u(word)] = 0
    stack[_STATUS], totals = FILLED, space.totals
    walks.mark_goals(query.goals, space.goals, stack)
    for goal in query.goals:
        _flag(space, _tile_of(goal, grid, space), _HAS_GOAL)
    for i, source in enumerate(query.sources):
        index = walks.index_of(cell_at(source, grid.pitch), grid.width)
        total = walks.start_total(query, i)
        if total <= walks.total_at(totals, index) and float_of(total) <= query.limit:
            totals.words[u(index)] = total ^ totals.blank
            _flag(space, _tile_of(source, grid, space), _SEEDED)
            _wake(space, _tile_of(source, grid, space), total)
    is_helped = rules.board.size == team.BOARD_WORDS
    board = rules.board[:] if is_helped else stack[_OWN_BOARD : _OWN_BOARD + team.BOARD_WORDS]
    team.lock(board)
    board[team.IS_OPEN] = True
    team.unlock(board)
    _labour(grid, query, work, rules, board, True)

    outcome = stack[_STATUS], 0.0
    if stack[_STATUS] == FILLED and not query.field.size:
        # The route takes the place of the heap.
        first = stack.size - space.waiting.size
        outcome = walks.walk_back(grid.road, totals, rules, stack, first)
    _clear(grid, space, not query.field.size)
    clear_words(space.goals, query.goals)
    return outcome
