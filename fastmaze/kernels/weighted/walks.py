"""What the searches with costs share: their totals, their goals, and the walk back.

Each is a flood. The route that it finds lies in the stack from the goal back, after a header that
says where. For a route, the marks hold a word for each cell, and then a plane of goals.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from fastmaze.kernels.steps import dead_ends
from fastmaze.kernels.support.compiler import inline, kernel, kernel_round, subroutine, template
from fastmaze.kernels.support.interrupts import POLL_STEPS, poll_every
from fastmaze.kernels.support.intrinsics import (
    bits_of,
    choose,
    float_of,
    prefetch,
    trailing_zeros,
    u,
    without_lowest_bit,
)
from fastmaze.kernels.support.layout import (
    NEXT_COL,
    NEXT_ROW,
    STEPS,
    Grid,
    Words,
    bits_from,
    cell_at,
    layer_rows,
    pitch_of,
    position_of,
    row_and_col,
    set_bits,
)
from fastmaze.kernels.support.protocol import NO_ROOM, NO_ROUTE, Outcome, Query, Search, Work
from fastmaze.kernels.weighted.prices import (
    INFINITY,
    Rules,
    after,
    axis_of,
    cost_at,
    cost_stride,
    length_of,
)

PLANES = 65

_FIRST, _START, _GOAL, BEST_TOTAL, _BEST_GOAL = range(5)  # the header's words
HEADER = 8
_AHEAD = 8  # cells: a route often goes straight on, and down a column each is on another line
_WORTH = 40  # of a cell to `dead_ends`: with costs, each takes longer to search


class Totals(NamedTuple):
    """The bits of floats, xor `blank`. With `blank` the bits of inf, they can lie in the marks."""

    words: Words
    blank: int


@inline
def total_at(totals: Totals, index: int) -> int:
    return totals.words[u(index)] ^ totals.blank


@inline
def index_of(cell: int, width: int) -> int:
    row, col = row_and_col(cell)
    return row * width + col


@inline
def _in_layer(road: Words, rules: Rules, cell: int) -> tuple[int, int, int]:
    """Return bits for the moves that are legal: three above the cell, three level, three below."""
    (row, col), pitch = row_and_col(cell), pitch_of(rules.width)
    corner = position_of(row - 1, col - 1, pitch)
    above, level = bits_from(road, corner, 0), bits_from(road, corner, pitch)
    below = bits_from(road, corner, 2 * pitch)
    cuts = -int(rules.cuts_corners)
    return (
        above & (level & -(above >> 1 & 1) | cuts),
        level,
        below & (level & -(below >> 1 & 1) | cuts),
    )


@inline
def around(road: Words, rules: Rules, cell: int, deep: int) -> tuple[int, int, int]:
    """Return those bits for the moves that also go `deep` layers on. Their box must be road."""
    above, level, below = _in_layer(road, rules, cell)
    if not deep:
        return above, level, below
    far_above, far_level, far_below = _in_layer(road, rules, cell + deep * layer_rows(rules))
    level &= far_level & -(far_level >> 1 & 1)
    return above & far_above & -(level >> 1 & 1), level, below & far_below & -(level >> 1 & 1)


@inline
def pruned(grid: Grid, query: Query, stack: Words, rules: Rules) -> tuple[Words, Words]:
    if query.sources.size != 1 or query.goals.size != 1 or rules.cuts_corners:
        return grid.road[:], stack[:]
    return dead_ends.for_route(grid, query.sources[0], query.goals[0], _WORTH, stack)


@inline
def mark_goals(goals: Words, plane: Words, stack: Words) -> None:
    stack[BEST_TOTAL] = INFINITY
    set_bits(plane, goals)


@inline
def reach_goal(stack: Words, goal: int, total: int) -> None:
    """Keep the cheapest goal, and of equal ones the first, whatever order they come in."""
    if total < stack[BEST_TOTAL] or (total == stack[BEST_TOTAL] and goal < stack[_BEST_GOAL]):
        stack[BEST_TOTAL], stack[_BEST_GOAL] = total, goal


@inline
def _moved(rules: Rules, total: float, cell: int, other: int, lift: int) -> float:
    """Return a total after the move from `cell` to its neighbour."""
    (row, col), (other_row, other_col) = row_and_col(cell), row_and_col(other)
    deep = layer_rows(rules) if abs(other_row - row) > 1 else 0
    axis = axis_of(abs(other_row - row) - deep, other_col - col, deep)
    left = cost_at(rules, index_of(cell, rules.width)) * length_of(rules, row, axis)
    entered = cost_at(rules, index_of(other, rules.width)) * length_of(rules, other_row, axis)
    return after(total, left, entered, rules.pays, lift)


@subroutine
def finish(stack: Words, first: int, count: int, rules: Rules, total: float) -> Outcome:
    """Add to `total` the route of `count` cells at `stack[first:]`, in the order of a flood."""
    for i in range(first + count - 1, first, -1):
        total = _moved(rules, total, stack[u(i)], stack[u(i - 1)], 0)
    stack[_FIRST] = first
    return count, total


@inline
def _before(road: Words, totals: Totals, rules: Rules, cell: int, deep: int) -> int:
    """Return the first neighbour, `deep` layers on, that a cell's total came from, or the cell."""
    (above, level, below), index = around(road, rules, cell, deep), index_of(cell, rules.width)
    own, rows, lower = total_at(totals, index), deep * layer_rows(rules), 0
    legal = above & 7 | (level & 7) << 3 | (below & 7) << 6
    for move in range(0 if deep else 1, 9 if rules.diagonal else 1 if deep else 5):
        down, right = STEPS[move, 0], STEPS[move, 1]
        is_legal = legal >> 3 * down + right + 4 & 1 != 0
        step = choose(is_legal, (down + rows) * rules.width + right, 0)
        lower |= (total_at(totals, index + step) < own) << move
    while lower:
        move, lower = trailing_zeros(lower), without_lowest_bit(lower)
        other = cell + (STEPS[u(move), 0] + rows) * NEXT_ROW + STEPS[u(move), 1] * NEXT_COL
        total = float_of(total_at(totals, index_of(other, rules.width)))
        if _moved(rules, total, other, cell, rules.lift) <= float_of(own):
            return other
    return cell


@subroutine
def walk_back(road: Words, totals: Totals, rules: Rules, stack: Words, first: int) -> Outcome:
    """Go from the best goal to a cell whose total no neighbour accounts for, which is a source."""
    if stack[BEST_TOTAL] == INFINITY:
        return NO_ROUTE, 0.0
    width, cell = rules.width, cell_at(stack[_BEST_GOAL], pitch_of(rules.width))
    for at in range(first, stack.size):
        stack[u(at)], own = cell, float_of(total_at(totals, index_of(cell, width)))
        for deep in (0, -1, 1):
            before = _before(road, totals, rules, cell, deep if layer_rows(rules) else 0)
            if before != cell or not layer_rows(rules):
                break
        if before == cell:
            return finish(stack, first, at - first + 1, rules, own)
        ahead = index_of(before, width) + _AHEAD * (index_of(before, width) - index_of(cell, width))
        prefetch(totals.words, ahead)
        prefetch(rules.costs, ahead * cost_stride(rules))
        cell = before
        poll_every(POLL_STEPS >> 3, at)
    return NO_ROOM, 0.0


@inline
def start_total(query: Query, source: int) -> int:
    return bits_of(query.totals[u(source)]) if query.totals.size else 0


@template
def rules_of(rules: Any, plane: int, grid: Grid) -> Rules:
    """Pick one grid's rules from those of a stack, which have `least` and `typical` for each."""
    item, cells = plane // grid.road.size, grid.height * grid.width
    board, costs, kind, width, least, typical, diagonal, cuts, pays, lift, lengths = rules
    own = costs[item * cells : (item + 1) * cells]
    return Rules(
        board, own, kind, width, least[item], typical[item], diagonal, cuts, pays, lift, lengths
    )


def as_search(flood: Search) -> Search:
    @kernel_round(flood)
    def search(grid: Grid, start: int, goal: int, work: Work, rules: Rules) -> Outcome:
        stack, nothing = work.stack, work.stack[:0].view(np.float64)
        stack[_START], stack[_GOAL] = start, goal
        sources, goals = stack[_START : _START + 1], stack[_GOAL : _GOAL + 1]
        return flood(grid, Query(sources, nothing, goals, math.inf, nothing), work, rules)

    return search


@kernel
def trace(stack: Words, pitch: int, cells: Words) -> None:
    for i in range(cells.size):
        cells[u(i)] = stack[u(stack[_FIRST] + cells.size - 1 - i)]
        poll_every(POLL_STEPS, i)
