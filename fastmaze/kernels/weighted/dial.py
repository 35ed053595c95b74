"""Dial's algorithm: cheapest routes with no diagonals, for costs of a narrow range.

Entering a cell costs the same from every side, so the first bucket to touch a cell settles it, and
no totals need storing. A cell's *state*, in a grid with a rim of wall, is negative until then, and
afterwards its low three bits are the way it was entered. An *entry* is
`place << 32 | index << 3 | way`, where the place is in the states and the index is in the costs.

*Whole* costs are bytes, and a fresh state is minus the cost. *Real* costs are floats: a bucket is
as wide as the least of them, and holds a total beside each entry.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastmaze.kernels.steps.frontier import tabulate
from fastmaze.kernels.support import buckets
from fastmaze.kernels.support.buckets import BLOCK, SLOTS, SPARE_SLOT
from fastmaze.kernels.support.compiler import inline, kernel, subroutine, template
from fastmaze.kernels.support.interrupts import POLL_STEPS, poll_between, poll_every
from fastmaze.kernels.support.intrinsics import (
    bits_of,
    choose,
    count_ones,
    float_of,
    four_signs,
    keep_separate,
    prefetch,
    rarely,
    shift_down,
    store_four,
    trailing_zeros,
    u,
    without_lowest_bit,
)
from fastmaze.kernels.support.layout import (
    MARGIN,
    NEXT_COL,
    NEXT_ROW,
    Grid,
    Words,
    cell_at,
    layer_rows,
    pitch_of,
    row_and_col,
    separation,
)
from fastmaze.kernels.support.protocol import FILLED, NO_ROOM, NO_ROUTE, Outcome, Query, Work
from fastmaze.kernels.weighted import walks
from fastmaze.kernels.weighted.prices import Costs, Field, Rules

MAX_CELLS = 1 << 28  # with the rim: an entry's parts, and a state, have to fit their bits
MAX_RATIO = SLOTS - 3  # of the greatest real cost to the least

States = NDArray[Any]


class _Box(NamedTuple):
    """Ranges of rows, and of words in a row."""

    top: int
    bottom: int
    left: int
    right: int


class _Tables(NamedTuple):
    states: States
    moves: Words
    found: Words
    queue: Words
    stride: int  # of a row of states
    layer: int  # what a move to the next layer adds to an entry; 0 in 2-D


_WAYS = np.array([-NEXT_COL, -NEXT_ROW, NEXT_COL, NEXT_ROW, -NEXT_ROW, NEXT_ROW])
_ZEROS = np.zeros(4, np.int64)
_MOVES = 64
_FOUND_EIGHTHS = 5  # with most cells as sources, those found need more room than the queue
_NARROWING = 1.001  # of real buckets, so that rounding never leaves a move in its own
_FIRST_REACH = 16  # cells round the start whose states a search for a route first prepares
_AHEAD = 16  # how far ahead real costs are fetched


@inline
def _entry(cell: int, width: int) -> int:
    row, col = row_and_col(cell)
    return ((row + 1) * (width + 1) + col + 1) << 32 | (row * width + col) << 3


@inline
def _index(entry: int) -> int:
    return (entry & (1 << 32) - 1) >> 3


@inline
def _share_out(rest: Words, states: States, grid: Grid) -> _Tables:
    """Divide the stack after the states, and fill in the moves for each set of ways."""
    width, moves, split = (
        grid.width,
        rest[:_MOVES],
        _MOVES + (rest.size - buckets.LEAST_WORDS) * _FOUND_EIGHTHS // 8,
    )
    across = _entry(NEXT_COL, width) - _entry(0, width)
    down = _entry(NEXT_ROW, width) - _entry(0, width)
    tabulate(moves, -across, 1 - down, 2 + across, 3 + down)
    buckets.clear(rest[split:])
    return _Tables(
        states, moves, rest[_MOVES:split], rest[split:], width + 1, layer_rows(grid) * down
    )


@inline
def _prepare(road: Words, width: int, costs: Costs, states: States, box: _Box, done: _Box) -> None:
    """Write the fresh states of the cells that are in `box` and not in `done`."""
    pitch = pitch_of(width)
    for row in range(box.top, box.bottom):
        for word in range(box.left, box.right):
            if done.top <= row < done.bottom and done.left <= word < done.right:
                continue
            col, at = 64 * word, (row + MARGIN) * pitch + word
            place, bits = (row + 1) * (width + 1) + col + 1, road[u(at)]
            for i in range(min(64, width - col) if bits else 0):
                fresh = np.int16(costs[u(row * width + col + i)]) if costs.itemsize == 1 else 1
                states[u(place + i)] = -fresh
            walls = ~bits & shift_down(-1, 63 - min(63, width - col))
            while walls:
                states[u(place + trailing_zeros(walls))] = 0
                walls = without_lowest_bit(walls)
            if word == 0:
                states[u(place - 1)] = 0
            poll_every(POLL_STEPS >> 4, at)


@inline
def _list_fresh(tables: _Tables, count: int, entry: int, rules: Rules) -> int:
    """Add a cell's fresh neighbours to those found, and return how many that makes."""
    states, moves, found, _, stride, layer = tables
    at = entry >> 32
    ways = four_signs(
        states[u(at - 1)], states[u(at - stride)], states[u(at + 1)], states[u(at + stride)]
    )
    store_four(found, count, entry & -8, moves, ways)
    count += count_ones(ways)
    if layer_rows(rules):
        for way, step in ((4, -layer), (5, layer)):
            found[u(count)] = (entry & -8) + step + way
            count += states[u(entry + step >> 32)] < 0
    return count


@inline
def _spread_whole(tables: _Tables, level: int, rules: Rules, limit: float, field: Field) -> int:
    """Empty a bucket into later ones, and return the number of cells touched, or NO_ROOM."""
    states, _, found, queue, _, _ = tables
    touched = 0
    while queue[u(level & SLOTS - 1)]:
        first, end = buckets.take(queue, level & SLOTS - 1)
        count = 0
        for i in range(first, end):
            count = _list_fresh(tables, count, queue[u(i)], rules)
        for i in range(first, end if field.size else first):
            field[u(_index(queue[u(i)]))] = level if level <= limit else np.inf
        for i in range(count):
            entry = found[u(i)]
            state, states[u(entry >> 32)] = states[u(entry >> 32)], entry & 7
            slot = choose(state < 0, level - state & SLOTS - 1, SPARE_SLOT)  # or it is a repeat
            queue[u(buckets.extend(queue, slot, 1))] = entry
        if buckets.overflowed(queue):
            return NO_ROOM
        touched += count
    while queue[SPARE_SLOT]:
        buckets.take(queue, SPARE_SLOT)
    return touched


@inline
def _spread_real(tables: _Tables, level: int, rules: Rules, limit: float, field: Field) -> int:
    """As `_spread_whole`. A cell found twice has its first finder's number in its state."""
    states, _, found, queue, _, _ = tables
    costs, scale = rules.costs, _NARROWING / rules.least
    count, befores = 0, found[found.size >> 1 :]
    while queue[u(level & SLOTS - 1)]:
        if rarely(count + 4 * BLOCK + _AHEAD > found.size >> 1):
            return NO_ROOM
        first, end = buckets.take(queue, level & SLOTS - 1)
        for i in range(first, end, 2):
            store_four(befores, count, queue[u(i + 1)], _ZEROS, 0)
            if layer_rows(rules):
                store_four(befores, count + 4, queue[u(i + 1)], _ZEROS, 0)
            count = _list_fresh(tables, count, queue[u(i)], rules)
        for i in range(first, end if field.size else first, 2):
            index, total = u(_index(queue[u(i)])), float_of(queue[u(i + 1)])
            field[index] = min(field[index], total if total <= limit else np.inf)
    for i in range(count):
        prefetch(costs, _index(found[u(i + _AHEAD)]))
        entry, before = found[u(i)], befores[u(i)]
        state = states[u(entry >> 32)]
        if rarely(state >= 0) and befores[u(state >> 3)] <= before:
            continue
        states[u(entry >> 32)] = i << 3 | entry & 7
        total = float_of(before) + costs[u(_index(entry))]
        at = buckets.extend(queue, int(total * scale) & SLOTS - 1, 2)
        queue[u(at)], queue[u(at + 1)] = entry, bits_of(total)
    return NO_ROOM if buckets.overflowed(queue) else count


def _in_rounds(spread: Callable[..., int]) -> Callable[..., int]:
    @subroutine
    def advance(
        tables: _Tables, level: int, rounds: int, goal_place: int, rules: Rules, query: Query
    ) -> int:
        """Empty so many buckets. Return the next level, NO_ROOM, or FILLED once it is done."""
        keep_separate()
        last, touched = query.limit * _NARROWING / rules.least + 1, 0
        for _ in range(rounds):
            count = spread(tables, level, rules, query.limit, query.field)
            if count == NO_ROOM:
                return NO_ROOM
            poll_between(POLL_STEPS >> 1, touched, touched + count)
            touched += count
            level = buckets.next_level(tables.queue, level, level + SLOTS)
            if level < 0 or level > last or (goal_place and tables.states[u(goal_place)] >= 0):
                return FILLED
        return level

    return advance


_advance_whole, _advance_real = _in_rounds(_spread_whole), _in_rounds(_spread_real)


@inline
def _add_source(tables: _Tables, costs: Costs, entry: int) -> None:
    states, queue = tables.states, tables.queue
    if states[u(entry >> 32)] < 0:
        states[u(entry >> 32)] = 0
        words = 1 if costs.itemsize == 1 else 2
        at = buckets.extend(queue, 0, words)
        queue[u(at + words - 1)], queue[u(at)] = 0, entry


@inline
def _box(cell: int, reach: int, height: int, pitch: int) -> _Box:
    row, col = row_and_col(cell)
    top, bottom = max(-1, row - reach), min(height, row + reach) + 1
    return _Box(top, bottom, max(0, col - reach >> 6), min(pitch, (col + reach >> 6) + 1))


@inline
def _walk_back(stack: Words, tables: _Tables, start: int, cell: int, rules: Rules) -> Outcome:
    states, _, found, queue, _, _ = tables
    first = stack.size - queue.size - found.size
    for at in range(first, stack.size):
        stack[u(at)] = cell
        if cell == start:
            return walks.finish(stack, first, at - first + 1, rules, 0.0)
        way = states[u(_entry(cell, rules.width) >> 32)] & 7
        cell -= _WAYS[u(way)] * (layer_rows(rules) if way > 3 else 1)
        poll_every(POLL_STEPS, at - first)
    return NO_ROOM, 0.0


@template
def _flood(
    advance: Any, states: States, grid: Grid, query: Query, stack: Words, rules: Rules
) -> Outcome:
    """For a route, from one source to one goal, states are prepared in a box that grows ahead."""
    pitch, height, width = grid.pitch, grid.height, grid.width
    costs, field = rules.costs, query.field
    road, rest = walks.pruned(grid, query, stack, rules)
    state_words = ((height + 2) * (width + 1) + 1) * states.itemsize // 8 + 1
    if rest.size < state_words + 2 * buckets.LEAST_WORDS:
        return NO_ROOM, 0.0
    tables = _share_out(rest[walks.HEADER + state_words :], states, grid)
    start = cell_at(query.sources[0], pitch)
    goal = start if field.size else cell_at(query.goals[0], pitch)
    reach = height + width if field.size or layer_rows(grid) else _FIRST_REACH
    _prepare(road, width, costs, states, _box(start, reach, height, pitch), _Box(0, 0, 0, 0))
    for source in query.sources:
        _add_source(tables, costs, _entry(cell_at(source, pitch), width))
    if buckets.overflowed(tables.queue):
        return NO_ROOM, 0.0
    (goal_gap, _), rounds, level = separation(start, goal), 0, 0
    while True:  # no cell is more steps from the start than there have been rounds
        goal_place = _entry(goal, width) >> 32 if goal_gap <= reach and not field.size else 0
        level = advance(tables, level, reach - rounds, goal_place, rules, query)
        if level < 0:
            break
        done, rounds, reach = _box(start, reach, height, pitch), reach, 2 * reach
        if rounds < max(height, width):
            _prepare(road, width, costs, states, _box(start, reach, height, pitch), done)
    if level == NO_ROOM:
        return NO_ROOM, 0.0
    if goal_place and states[u(goal_place)] >= 0:
        return _walk_back(rest, tables, start, goal, rules)
    return FILLED if field.size else NO_ROUTE, 0.0


@kernel
def flood_whole(grid: Grid, query: Query, work: Work, rules: Rules) -> Outcome:
    states = work.stack[walks.HEADER :].view(np.int16)
    return _flood(_advance_whole, states, grid, query, work.stack, rules)


@kernel
def flood_real(grid: Grid, query: Query, work: Work, rules: Rules) -> Outcome:
    states = work.stack[walks.HEADER :].view(np.int32)
    return _flood(_advance_real, states, grid, query, work.stack, rules)
