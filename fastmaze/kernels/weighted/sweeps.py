"""Settle the totals in a *window* of 32 × 32 cells: a tile, and a rim of its neighbours' cells.

A *sweep* relaxes each row from the three cells of the row before, all at once. The window is held
both as it lies and transposed, so there are four: down, up, right and left. Each starts only from
rows that have changed since it last ran. Walls cost inf.
"""

import numpy as np

from fastmaze.kernels.support.compiler import inline, subroutine
from fastmaze.kernels.support.intrinsics import (
    bits_of,
    choose,
    count_ones,
    keep_separate,
    leading_zeros,
    low_bits,
    prefetch,
    trailing_zeros,
    u,
    without_lowest_bit,
)
from fastmaze.kernels.support.layout import Grid, Words, bits_from, position_of
from fastmaze.kernels.weighted.lanes import (
    ALL,
    BLOCK,
    WIDTH,
    Lanes,
    below,
    every,
    flipped,
    get,
    get_where,
    larger,
    put,
    put_where,
    raised,
    smaller,
    smaller_beside,
    turn_block,
    where,
)
from fastmaze.kernels.weighted.prices import (
    ACROSS,
    DOWN,
    ENTERED,
    LEFT,
    SLANT,
    Rules,
    cost_stride,
    costs_at,
    length_of,
)
from fastmaze.kernels.weighted.walks import Totals

SIDE = WIDTH - 2  # of a tile
INNER = ALL >> 2 << 1  # the lanes, or the rows, that are not rim

# A window's words. Squares are a line further apart than they need be, or they would share sets of
# the cache. Each is followed by its transpose.
_TURNED = WIDTH * WIDTH + BLOCK
_TOTALS, _STRAIGHT, _SLANTED, _WALLS = range(0, 8 * _TURNED, 2 * _TURNED)
_COSTS = _SLANTED + _TURNED  # until they are transposed
_ZEROS, _ACROSSES, _SLANTS, ROADS = range(8 * _TURNED, 8 * _TURNED + 4 * WIDTH, WIDTH)  # rows
SPILLS = ROADS + WIDTH  # three rows: the least improved totals in the top, the middle, the bottom
WORDS = SPILLS + 3 * WIDTH


@inline
def prepare(window: Words) -> None:
    put(window, _ZEROS, every(0.0))


@inline
def _totals_in(totals: Totals, index: int, road: int) -> Lanes:
    return where(road, flipped(get_where(totals.words, index, road), totals.blank), every(np.inf))


@inline
def _touched_blocks(rows: int) -> int:
    """Return a mask with the first bit of each group of BLOCK rows that has any."""
    rows |= rows >> 4
    rows |= rows >> 2
    return (rows | rows >> 1) & 0x01010101


@subroutine
def _turn(window: Words, source: int, target: int, rows: int, cols: int) -> None:
    """Transpose the part of a square that holds some rows and columns."""
    keep_separate()
    rows = _touched_blocks(rows)
    while rows:
        row, rows, rest = trailing_zeros(rows), without_lowest_bit(rows), _touched_blocks(cols)
        while rest:
            col, rest = trailing_zeros(rest), without_lowest_bit(rest)
            turn_block(window, source + row * WIDTH + col, target + col * WIDTH + row)


@inline
def _load_row(window: Words, at: int, totals: Totals, rules: Rules, index: int, road: int) -> None:
    """A constant `road` gives this its own code: masks are slow on most processors."""
    put(window, _TOTALS + at, _totals_in(totals, index, road))
    put(window, _COSTS + at, where(road, costs_at(rules, index, road), every(np.inf)))


@subroutine
def load(window: Words, grid: Grid, totals: Totals, rules: Rules, top: int, left: int) -> int:
    """Fill the window from its first cell on. Return how many cells are road."""
    keep_separate()
    inside, never, cells = low_bits(min(WIDTH, grid.width - left)), every(np.inf), 0
    cost_bytes = cost_stride(rules)
    for index in range(top * grid.width + left, (top + WIDTH) * grid.width + left, grid.width):
        for lane in range(0, WIDTH + 1, BLOCK):  # so that the waits for memory overlap
            prefetch(totals.words, index + lane)
            prefetch(rules.costs, (index + lane) * cost_bytes)
    for i in range(WIDTH):
        row, at = min(top + i, grid.height), i * WIDTH
        road = window[u(ROADS + i)] = (
            bits_from(grid.road, position_of(row, left, grid.pitch), 0) & inside
        )
        index, row = row * grid.width + left, max(0, min(row, grid.height - 1))
        if road == ALL:
            _load_row(window, at, totals, rules, index, ALL)
        else:
            _load_row(window, at, totals, rules, index, road)
        window[u(_ACROSSES + i)] = bits_of(length_of(rules, row, ACROSS))
        window[u(_SLANTS + i)] = bits_of(length_of(rules, row, SLANT))
        cells += count_ones(road)
    _turn(window, _TOTALS, _TOTALS + _TURNED, ALL, ALL)
    _turn(window, _COSTS, _STRAIGHT + _TURNED, ALL, ALL)
    for i in range(WIDTH):
        row, at = max(0, min(top + i, grid.height - 1)), i * WIDTH
        costs, turned = get(window, _COSTS + at), get(window, _STRAIGHT + _TURNED + at)
        put(window, _STRAIGHT + at, costs * every(length_of(rules, row, DOWN)))
        put(window, _STRAIGHT + _TURNED + at, turned * get(window, _ACROSSES))
        if rules.diagonal:
            put(window, _SLANTED + at, costs * every(length_of(rules, row, SLANT)))
            put(window, _SLANTED + _TURNED + at, turned * get(window, _SLANTS))
        if cells < WIDTH * WIDTH:
            put(window, _WALLS + at, where(below(costs, never), every(0.0), never))
            put(window, _WALLS + _TURNED + at, where(below(turned, never), every(0.0), never))
    return cells


@subroutine
def _sweep(
    window: Words, turned: int, way: int, starts: int, rules: Rules, has_walls: bool
) -> tuple[int, int, int]:
    """Return masks of the rows and the lanes that changed, and how many rows were relaxed.

    This is `prices.after`, with each half of a move paid from a square of costs or of none.
    """
    keep_separate()
    totals, walls = _TOTALS + turned, _WALLS + turned
    has_corners = has_walls and not rules.cuts_corners
    costs, free = (_STRAIGHT + turned, _SLANTED + turned, -1), (walls, walls, -1)
    if not has_walls:  # one row of zeros serves for all, and leaves the cache to the rest
        free = _ZEROS, _ZEROS, 0
    leave, leave_slanted, leave_rows = free if rules.pays == ENTERED else costs
    enter, enter_slanted, enter_rows = free if rules.pays == LEFT else costs
    lift = 0 if rules.pays == ENTERED else rules.lift
    rows = lanes = relaxed = 0
    last = WIDTH - 1 if way > 0 else 0
    starts &= ~(1 << last)
    while starts:
        row = trailing_zeros(starts) if way > 0 else 63 - leading_zeros(starts)
        here = get(window, totals + row * WIDTH)
        while True:
            starts &= ~(1 << row)
            at, to, row = row * WIDTH, (row + way) * WIDTH, row + way
            least, old = raised(here, lift), get(window, totals + to)
            left, entered = at & leave_rows, to & enter_rows
            new = larger(least, here + get(window, leave + left)) + get(window, enter + entered)
            if rules.diagonal:
                out, entering = get(window, leave_slanted + left), enter_slanted + entered
                if has_corners:
                    beside = smaller_beside(larger(least, here + (out + get(window, walls + to))))
                    new = smaller(beside + (get(window, entering) + get(window, walls + at)), new)
                else:
                    beside = smaller_beside(larger(least, here + out))
                    new = smaller(beside + get(window, entering), new)
            changed, here = below(new, old), smaller(new, old)
            put(window, totals + to, here)
            rows, lanes = rows | choose(changed != 0, 1 << row, 0), lanes | changed
            relaxed += 1
            if row == last or not (starts | rows) >> row & 1:
                break
    return rows, lanes, relaxed


@inline
def settle(window: Words, rules: Rules, has_walls: bool, is_seeded: bool) -> tuple[int, int]:
    """Sweep from the rim, or from everywhere. Return the rows that changed, and the work done."""
    forwards = other_forwards = ALL if is_seeded else 1
    backwards = other_backwards = ALL if is_seeded else 1 << WIDTH - 1
    turned = changed = work = 0
    # On square cells, turning straight back after a diagonal never beats the one move across.
    turns_back = -int(rules.lengths.size > 3 or rules.lengths[ACROSS] != rules.lengths[DOWN])
    while forwards | backwards | other_forwards | other_backwards:
        rows, lanes, relaxed = _sweep(window, turned, 1, forwards, rules, has_walls)
        backwards |= rows & turns_back
        more_rows, more_lanes, more = _sweep(window, turned, -1, backwards, rules, has_walls)
        rows, lanes, work = rows | more_rows, lanes | more_lanes, work + relaxed + more + 8
        _turn(window, _TOTALS + turned, _TOTALS + _TURNED - turned, rows, lanes)
        changed |= lanes if turned else rows
        forwards, other_forwards = other_forwards | lanes, more_rows & turns_back
        backwards, other_backwards = other_backwards | lanes, 0
        turned = _TURNED - turned
    return changed, work


@inline
def _store_row(totals: Totals, at: int, new: Lanes, past: Lanes, road: int, own: int) -> Lanes:
    """Write the `own` lanes, and return the totals that improved, with inf for the rest."""
    old = _totals_in(totals, at, road)
    improved = where(below(new, smaller(old, past)), new, every(np.inf))
    put_where(totals.words, at, own, flipped(smaller(improved, old), totals.blank))
    return improved


@subroutine
def store(window: Words, totals: Totals, index: int, width: int, rows: int, limit: float) -> None:
    """Write the tile's totals that improved in `rows`, and note those of the rim in SPILLS."""
    keep_separate()
    never, past = every(np.inf), every(smaller(raised(limit, 1), np.inf))
    for band in range(3):
        put(window, SPILLS + band * WIDTH, never)
    while rows:
        row, rows = trailing_zeros(rows), without_lowest_bit(rows)
        at, new = index + row * width, get(window, _TOTALS + row * WIDTH)
        road, own = window[u(ROADS + row)], INNER & -(INNER >> row & 1)
        if road == ALL and own:
            improved = _store_row(totals, at, new, past, ALL, INNER)
        else:
            improved = _store_row(totals, at, new, past, road, own & road)
        spills = SPILLS + WIDTH * ((row > 0) + (row > SIDE))
        put(window, spills, smaller(improved, get(window, spills)))
