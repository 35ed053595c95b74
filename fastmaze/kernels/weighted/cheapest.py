"""Cheapest routes for any costs, with or without diagonals: A* over buckets and heaps.

A bucket spans an eighth of a typical cost, and its cells are taken in any order. A cell that is
due in the bucket being emptied, after a very cheap move, or beyond the ring, after a very dear one,
waits in a heap instead. So a cell is expanded at most once out of order and once in order.
"""

import math
from typing import NamedTuple

import numpy as np

from fastmaze.kernels.support import buckets, heap
from fastmaze.kernels.support.buckets import BLOCK, SLOTS
from fastmaze.kernels.support.compiler import inline, kernel
from fastmaze.kernels.support.interrupts import POLL_STEPS, poll_between
from fastmaze.kernels.support.intrinsics import (
    bits_of,
    choose,
    float_of,
    prefetch,
    rarely,
    trailing_zeros,
    u,
    without_lowest_bit,
)
from fastmaze.kernels.support.layout import (
    NEXT_COL,
    NEXT_ROW,
    Grid,
    Words,
    bit_at,
    cell_at,
    clear_words,
    layer_of,
    layer_rows,
    pitch_of,
    position_of,
    row_and_col,
    separation,
)
from fastmaze.kernels.support.marks import note, wipe
from fastmaze.kernels.support.protocol import FILLED, NO_ROOM, Outcome, Query, Work
from fastmaze.kernels.weighted import walks
from fastmaze.kernels.weighted.prices import (
    BOTH,
    ENTERED,
    INFINITY,
    Rules,
    after,
    axis_of,
    length_of,
    lengths_of,
)
from fastmaze.kernels.weighted.walks import Totals, index_of, total_at


class _Queues(NamedTuple):
    ring: Words
    soon: Words  # a heap for the current level
    late: Words  # and one for what lies beyond the ring


class _Step(NamedTuple):
    """A cell that is being expanded."""

    totals: Totals
    rules: Rules
    stack: Words
    cell: int
    place: int  # its index
    total: float
    cost: float
    lengths: tuple[float, float, float]
    pays: int


class _Aim(NamedTuple):
    goal: int
    longer: float  # the weights of the longer and the shorter gap to the goal
    shorter: float
    shortest: float  # in a volume


BUCKETS_A_COST = 8
TINIEST = 1e-300  # the narrowest bucket whose inverse is finite, with room to spare

# Among totals of this many buckets, rounding can make a move cheaper than the pull of the goal. A*
# would then search cells over and over, so it starts again with no pull.
_COARSE = 2.0**40
_ROOT_TWO, _ROOT_THREE = math.sqrt(2), math.sqrt(3)
# The stack holds the levels' scale, the cells to expand, those that they improve, then the queues.
_ORIGIN, _SCALE, _LEVEL = range(walks.HEADER - 3, walks.HEADER)
_LIVE = walks.HEADER
_FOUND = _LIVE + BLOCK
_FOUND_SIZE = 13 * BLOCK  # half a block of cells, with up to 26 moves each


@inline
def _estimate(total: int, cell: int, aim: _Aim, rules: Rules) -> float:
    layer = layer_rows(rules)
    if not layer:
        longer, shorter = separation(cell, aim.goal)
        return float_of(total) + (aim.longer * longer + aim.shorter * shorter)
    own, goals = layer_of(rules, row_and_col(cell)[0]), layer_of(rules, row_and_col(aim.goal)[0])
    longer, shorter = separation(cell - own * layer, aim.goal - goals * layer)
    deep = abs(own - goals)
    middle = max(shorter, min(longer, deep))
    pull = aim.longer * max(longer, deep) + aim.shorter * middle + aim.shortest * min(shorter, deep)
    return float_of(total) + pull


@inline
def _cost(rules: Rules, index: int) -> float:
    return rules.costs[u(index)] if rules.costs.size else 1.0


@inline
def _enter(
    step: _Step, count: int, is_legal: bool, down: int, right: int, here: float, there: float
) -> int:
    """Try a move, whose halves have these lengths, and list its cell if that improves it.

    An illegal move stays put.
    """
    totals, rules, stack, cell, index, total, cost, _, pays = step
    index += choose(is_legal, down * rules.width + right, 0)
    new = after(total, cost * here, _cost(rules, index) * there, pays, rules.lift)
    old = float_of(total_at(totals, index))
    totals.words[u(index)] = bits_of(new if new < old else old) ^ totals.blank  # with no branch
    stack[u(_FOUND + count)] = cell + down * NEXT_ROW + right * NEXT_COL
    return count + (new < old)


@inline
def _relax(step: _Step, count: int, legal: int, down: int, right: int) -> int:
    is_legal, axis = legal >> right + 1 & 1 != 0, axis_of(down, right, 0)
    here = there = step.lengths[axis]
    if step.pays == BOTH and down:
        there = length_of(step.rules, row_and_col(step.cell)[0] + down * is_legal, axis)
    return _enter(step, count, is_legal, down, right, here, there)


@inline
def _relax_layer(step: _Step, count: int, legal: tuple[int, int, int], rows: int) -> int:
    """Try the moves to the layer that is so many rows on: only the legal, since few may be."""
    above, level, below = legal
    moves = (above & 7 | (level & 7) << 3 | (below & 7) << 6) & (511 if step.rules.diagonal else 16)
    while moves:
        (down, right), moves = divmod(trailing_zeros(moves), 3), without_lowest_bit(moves)
        length = length_of(step.rules, 0, axis_of(down - 1, right - 1, 1))
        count = _enter(step, count, True, rows + down - 1, right - 1, length, length)
    return count


@inline
def _expand(road: Words, totals: Totals, rules: Rules, stack: Words, live: int, pays: int) -> int:
    """Expand the live cells, and return how many were found."""
    count, width, lengths = 0, rules.width, lengths_of(rules, 0)
    for i in range(live):
        cell = stack[u(_LIVE + i)]
        index = index_of(cell, width)
        total, cost = float_of(total_at(totals, index)), _cost(rules, index)
        if pays == BOTH:
            lengths = lengths_of(rules, row_and_col(cell)[0])
        step = _Step(totals, rules, stack, cell, index, total, cost, lengths, pays)
        above, level, below = walks.around(road, rules, cell, 0)
        count = _relax(step, _relax(step, count, level, 0, -1), level, 0, 1)
        count = _relax(step, _relax(step, count, above, -1, 0), below, 1, 0)
        if rules.diagonal:
            count = _relax(step, _relax(step, count, above, -1, -1), above, -1, 1)
            count = _relax(step, _relax(step, count, below, 1, -1), below, 1, 1)
        if layer_rows(rules):
            for deep in (-1, 1):
                legal, rows = walks.around(road, rules, cell, deep), deep * layer_rows(rules)
                count = _relax_layer(step, count, legal, rows)
    return count


@inline
def _take_block(queue: Words, level: int, totals: Totals, rules: Rules, stack: Words) -> int:
    """Make live the cells of a block that have not improved since, and return how many."""
    costs, width = rules.costs, rules.width
    first, end = buckets.take(queue, level & SLOTS - 1)
    live = 0
    for i in range(first, end, 2):
        stack[u(_LIVE + live)] = queue[u(i)]
        index = index_of(queue[u(i)], width)
        live += total_at(totals, index) == queue[u(i + 1)]
        for down in range(-1, 2):
            for deep in (0, -layer_rows(rules), layer_rows(rules)):
                if not deep or rules.diagonal or not down:
                    prefetch(totals.words, index + (down + deep) * width)
                    prefetch(costs, index + (down + deep) * width)
                if not layer_rows(rules):
                    break
    return live


@inline
def _add_sources(query: Query, first: int, totals: Totals, width: int, stack: Words) -> int:
    """List as found some sources from `first` on, if they improve their cells. Return how many."""
    count = 0
    for i in range(first, min(first + _FOUND_SIZE, query.sources.size)):
        stack[u(_FOUND + count)] = cell = cell_at(query.sources[u(i)], pitch_of(width))
        total = walks.start_total(query, i)
        if total < total_at(totals, index_of(cell, width)):
            totals.words[u(index_of(cell, width))], count = total ^ totals.blank, count + 1
    return count


@inline
def _empty_queues(stack: Words, span: float) -> _Queues:
    rest = stack[_FOUND + _FOUND_SIZE :]
    share = (rest.size - buckets.LEAST_WORDS) // 16
    soon, late, ring = rest[: 2 * share], rest[2 * share : 11 * share], rest[11 * share :]
    buckets.clear(ring)
    soon[0] = late[0] = 0
    stack[_ORIGIN], stack[_SCALE], stack[_LEVEL] = 0, bits_of(1 / span), -1
    return _Queues(ring, soon, late)


@inline
def _due(stack: Words, estimate: float) -> float:
    """Return the level of an estimate, with its fraction."""
    return (estimate - float_of(stack[_ORIGIN])) * float_of(stack[_SCALE])


@inline
def _first(waiting: Words) -> float:
    """Return the least estimate in a heap. Its size comes before its pairs."""
    return float_of(waiting[1]) if waiting[0] else np.inf


@inline
def _wait(waiting: Words, estimate: float, cell: int) -> bool:
    has_room = 2 * waiting[0] + 4 < waiting.size
    if has_room:
        waiting[0] = heap.push(waiting[1:], waiting[0], bits_of(estimate), cell)
    return has_room


@inline
def _file(queues: _Queues, cell: int, total: int, estimate: float, due: float, level: int) -> bool:
    """Put a cell in the ring, or in the heap for those due sooner or later. Say whether it fit."""
    ring, soon, late = queues
    if rarely(due < level + 1):
        return _wait(soon, estimate, cell)
    if rarely(due >= level + SLOTS):
        return _wait(late, estimate, cell)
    at = buckets.extend(ring, int(due) & SLOTS - 1, 2)
    ring[u(at)], ring[u(at + 1)] = cell, total
    return True


@inline
def _advance(stack: Words, queues: _Queues) -> bool:
    """Go on to the next level that has a cell, if there is one."""
    ring, _, late = queues
    later = buckets.next_level(ring, stack[_LEVEL], stack[_LEVEL] + SLOTS)
    if later >= 0:
        stack[_LEVEL] = int(min(later, _due(stack, _first(late))))
    else:
        stack[_ORIGIN], stack[_LEVEL] = bits_of(_first(late)), 0
    return later >= 0 or late[0] > 0


@kernel
def flood(grid: Grid, query: Query, work: Work, rules: Rules) -> Outcome:
    pitch, height, width, (marks, log, _) = grid.pitch, grid.height, grid.width, work
    road, stack = walks.pruned(grid, query, work.stack, rules)
    if not stack.size:
        return NO_ROOM, 0.0
    field, span = query.field, max(rules.typical, TINIEST) / BUCKETS_A_COST
    totals = Totals(field.view(np.int64), 0) if field.size else Totals(marks[:], INFINITY)
    aim = _Aim(0, 0.0, 0.0, 0.0)
    if query.goals.size == 1:
        pull = max(0.0, rules.least - span)  # so that each move leaves its bucket
        shorter = pull * (_ROOT_TWO - 1 if rules.diagonal else 1.0)
        aim = _Aim(
            cell_at(query.goals[0], pitch),
            pull,
            shorter,
            pull * (_ROOT_THREE - _ROOT_TWO if rules.diagonal else 1.0),
        )
    ring, soon, late = queues = _empty_queues(stack, span)
    goals = marks[:0] if field.size else marks[64 * road.size :]
    walks.mark_goals(query.goals, goals, stack)
    added = notes = 0
    while True:
        live = count = 0
        nearer = soon if _first(soon) <= _first(late) else late
        if added < query.sources.size:
            count = _add_sources(query, added, totals, width, stack)
            added += _FOUND_SIZE
        elif ring[u(stack[_LEVEL] & SLOTS - 1)]:
            live = _take_block(ring, stack[_LEVEL], totals, rules, stack)
        elif _due(stack, _first(nearer)) < stack[_LEVEL] + 1:
            key, cell = nearer[1], nearer[2]
            nearer[0] = heap.pop(nearer[1:], nearer[0])
            estimate = _estimate(total_at(totals, index_of(cell, width)), cell, aim, rules)
            stack[_LIVE], live = cell, int(bits_of(estimate) == key)
        else:
            to_goal = float_of(stack[walks.BEST_TOTAL])
            if _due(stack, to_goal) < stack[_LEVEL] + 1 or not _advance(stack, queues):
                break
            if rarely(aim.longer > 0 and float_of(stack[_ORIGIN]) > _COARSE * span):
                wipe(marks, height * width, log, notes)
                aim, added, notes = _Aim(aim.goal, 0.0, 0.0, 0.0), 0, 0
                stack[walks.BEST_TOTAL] = INFINITY
                _empty_queues(stack, span)
        if live and rules.pays == ENTERED and rules.costs.size:  # the usual case has its own code
            count = _expand(road, totals, rules, stack, live, ENTERED)
        elif live:
            count = _expand(road, totals, rules, stack, live, rules.pays)
        poll_between(POLL_STEPS >> 4, notes, notes + count)
        origin, scale, level = float_of(stack[_ORIGIN]), float_of(stack[_SCALE]), stack[_LEVEL]
        for i in range(count):
            cell = stack[u(_FOUND + i)]
            index = index_of(cell, width)
            total, notes = total_at(totals, index), note(log, notes, index)
            estimate = _estimate(total, cell, aim, rules)
            if rarely(cell == aim.goal or query.goals.size > 1):
                row, col = row_and_col(cell)
                if goals.size and bit_at(goals, position_of(row, col, pitch)):
                    walks.reach_goal(stack, position_of(row, col, pitch), total)
            if rarely(estimate > query.limit):
                totals.words[u(index)] = INFINITY ^ totals.blank
            elif not _file(queues, cell, total, estimate, (estimate - origin) * scale, level):
                return NO_ROOM, 0.0
        if buckets.overflowed(ring):
            return NO_ROOM, 0.0
    if field.size:
        return FILLED, 0.0
    outcome = walks.walk_back(road, totals, rules, stack, walks.HEADER)
    clear_words(goals, query.goals)
    wipe(marks, height * width, log, notes)
    return outcome
