"""Jump point search: A* with 8 neighbours that stops only where a route may bend round a corner.

Some shortest route takes its diagonal moves as early as it can. Between two corners it then runs
diagonally and after that straight, so a node searches *fans*: it walks a diagonal, and from each
cell of it scans the row and the column, a word at a time. A scan that passes the end of a wall
makes a node there, with a fan round that corner. Bit 0 of a fan's number means left, and bit 1 up.

Nodes wait in a ring of buckets, in no order within one. A node that is then reached by a shorter
way is searched again, and the search ends once no bucket could hold a shorter route.

With 4 neighbours the search is the same, but a diagonal stands for two straight moves.

Scans from many nodes can run over the same ground. So once a search has grown long, scans and
diagonals also stop at the edges of square *tiles*, where they meet in nodes and only the shortest
goes on. That keeps its time in step with the area that it covers.
"""

from typing import NamedTuple

import numpy as np

from fastmaze.kernels.steps import reach
from fastmaze.kernels.support.compiler import inline, kernel
from fastmaze.kernels.support.interrupts import POLL_STEPS, poll, poll_between
from fastmaze.kernels.support.intrinsics import (
    choose,
    rarely,
    shift_down,
    trailing_zeros,
    u,
    word_at_byte,
)
from fastmaze.kernels.support.layout import (
    NEXT_COL,
    NEXT_ROW,
    Grid,
    Words,
    bit_at,
    cell_at,
    row_and_col,
    separation,
)
from fastmaze.kernels.support.marks import note, wipe
from fastmaze.kernels.support.protocol import NO_ROOM, NO_ROUTE, Outcome, Work
from fastmaze.kernels.weighted.octile import DIAGONAL, STRAIGHT, in_steps, moves_in, open_length
from fastmaze.kernels.weighted.views import Frame, frames, place, turn, views_size

_PAIR = 2  # marks for each word of the grid: which cells have a node, and the page that lists them
PLANES = _PAIR + 1  # then a plane for a flood

_BUCKETS = 256
_BUCKET_SHIFT = 27  # a bucket spans about 1.4 steps
_FAN_STEPS = 24  # a longer diagonal goes on as a node of its own, if the search gets that far
_TILE = 128
_LONG_SEARCH = 1 << 17  # steps along diagonals: a few milliseconds
_LONG_LINE = 2048  # cells: without tiles, scanning this many takes as long as a step
_STEPS_A_WORD = 8  # after so many, a flood that shows whether there is a route at all adds little
_STEPS_A_NODE = 2  # what a node adds to EFFORT, which counts steps along diagonals
_NODE_ROOM = 4 * (2 * _FAN_STEPS + 1) * (64 + 4)  # what searching one node can add

# The stack holds these counters and the length of a diagonal, then the ring, then nodes and pages.
_BEST, _LAST_NODE, _GOAL, _TOP, _LEVEL, _WAITING, _NOTES, _SLANT, EFFORT, _RING = range(10)
_NODES = _RING + _BUCKETS

# A node's words. Its link is `parent << 6 | limits | fans`, and the next is in the same bucket.
_CELL, _LINK, _LENGTH, _NEXT = range(4)
_ALL_FANS = 15
_ROW_ONLY, _COLUMN_ONLY = 16, 32  # a scan that stopped at the edge of a tile only goes straight on
_PARENT_SHIFT = 6
_NEVER = (1 << 63) - 1


class Rules(NamedTuple):
    views: Words  # if empty, they are made at the end of the stack
    quiet: Words  # empty, or twice the first two views: where a fan is known to find nothing
    diagonal: bool


class _Space(NamedTuple):
    marks: Words
    log: Words
    stack: Words
    pitch: int
    page_size: int
    slant: int  # the length of a diagonal
    quiet: Words


@inline
def _openings(views: Words, byte: int) -> int:
    """Return the road cells that come just after a wall. Bit 0 means nothing."""
    road = word_at_byte(views, byte)
    return road & ~(road << 1)


@inline
def _to_edge(along: int, forwards: int) -> int:
    """Return the steps from a row or column to the next edge of a tile."""
    return (-forwards * along - 1 & _TILE - 1) + 1


@inline
def _scan(views: Words, position: int, side: int, edge: int) -> tuple[int, int]:
    """Return the position of the next wall, corner or `edge` (if not 0), and 1 unless it is a wall.

    A corner has an opening beside it. The lines on either side are `side` bytes away.
    """
    byte, ahead = position >> 3, -2 << (position & 7)
    while True:
        road = word_at_byte(views, byte)
        stops = (_openings(views, byte + side) | _openings(views, byte - side) | ~road) & ahead
        if stops:
            return 8 * byte + trailing_zeros(stops), shift_down(road, trailing_zeros(stops)) & 1
        byte, ahead = byte + 7, -2
        if 0 < edge <= 8 * byte + 7:
            return edge, 1


@inline
def _fans_at(views: Words, corner: int, side: int, fan: int, other_fan: int) -> int:
    """Return a bit for `fan` if a corner opens `side` bytes on, and for `other_fan` if back."""
    byte, bit = corner - 1 >> 3, (corner - 1 & 7) + 1
    near, far = _openings(views, byte + side), _openings(views, byte - side)
    return (near >> bit & 1) << fan | (far >> bit & 1) << other_fan


@inline
def _reach(space: _Space, cell: int, link: int, length: int) -> None:
    """Make a node and queue it, unless `cell` has one that is as short."""
    marks, log, stack, pitch, page_size, slant, _ = space
    row, col = row_and_col(cell)
    at = _PAIR * (row * pitch + (col >> 6))
    seen, page, node = marks[u(at)], marks[u(at + 1)], stack[_TOP]
    if shift_down(seen, col) & 1:
        old = stack[u(page + (col & 63))]
        if stack[u(old + _LENGTH)] <= length:
            return
        stack[u(old + _LINK)] &= ~_ALL_FANS
    is_new = seen == 0
    page, node = choose(is_new, node, page), node + page_size * is_new
    stack[_NOTES] = note(log, stack[_NOTES], at) - 1 + is_new
    marks[u(at)], marks[u(at + 1)] = seen | 1 << (col & 63), page
    stack[u(page + (col & 63))], stack[_TOP] = node, node + 4
    stack[u(node + _CELL)], stack[u(node + _LINK)], stack[u(node + _LENGTH)] = cell, link, length
    due = length + open_length(cell, stack[_GOAL], slant) >> _BUCKET_SHIFT
    bucket = _RING + (min(due, stack[_LEVEL] + _BUCKETS - 1) & _BUCKETS - 1)
    stack[u(node + _NEXT)], stack[u(bucket)] = stack[u(bucket)], node
    stack[_WAITING] += 1


@inline
def _search_fan(
    space: _Space, views: Words, rows: Frame, cols: Frame, node: int, fan: int, tiled: bool
) -> int:
    """Return the number of steps that it went along the diagonal."""
    stack, slant = space.stack, space.slant
    first, length, link = stack[u(node + _CELL)], stack[u(node + _LENGTH)], node << _PARENT_SHIFT
    right, down = 1 - 2 * (fan & 1), 1 - (fan & 2)
    (row, col), (goal_row, goal_col) = row_and_col(first), row_and_col(stack[_GOAL])
    in_row, in_col = place(rows, row, col, fan & 1), place(cols, col, row, fan & 2)
    row_side, col_side = right * down * rows.line_bits >> 3, right * down * cols.line_bits >> 3
    to_row, to_col = (goal_row - row) * down, (goal_col - col) * right
    diagonal, step = down * NEXT_ROW + right * NEXT_COL, 0
    last = min(_FAN_STEPS, _to_edge(row, down), _to_edge(col, right)) if tiled else _FAN_STEPS
    quiet, upwards = space.quiet, (fan >> 1) * (rows.mirror + 1)
    remembers, in_line = not tiled and quiet.size != 0, min(to_row, to_col)
    while True:
        if remembers:
            stop = choose(u(in_line - step) < u(last - step), in_line, last - 1)
            while (step < stop) & (bit_at(quiet, upwards + in_row) != 0):
                in_row, in_col = in_row + 1 + 8 * row_side, in_col + 1 + 8 * col_side
                step += 1
        row_edge = in_row + _to_edge(col + step * right, right) if tiled else 0
        col_edge = in_col + _to_edge(row + step * down, down) if tiled else 0
        row_stop, row_corners = _scan(views, in_row, row_side, row_edge)
        col_stop, corners = _scan(views, in_col, col_side, col_edge)
        if tiled and stack[u(node + _LINK)] & _ROW_ONLY:
            col_stop, corners = in_col + 1, 0
        if tiled and stack[u(node + _LINK)] & _COLUMN_ONLY:
            row_stop, row_corners = in_row + 1, 0
        across, along = row_stop - in_row - 1 + row_corners, col_stop - in_col - 1 + corners
        corners += row_corners
        is_quiet, here = corners == 0, upwards + in_row
        while corners:  # one loop for both: in a corridor there is one, in the row or the column
            corners -= 1
            is_row = corners < row_corners
            stop, side = choose(is_row, row_stop, col_stop), choose(is_row, row_side, col_side)
            fans = _fans_at(views, stop, side, fan, fan ^ (1 + is_row))
            if tiled and fans == 0:
                fans = 1 << fan | choose(is_row, _ROW_ONLY, _COLUMN_ONLY)
            run = choose(is_row, across, along)
            cell = first + step * diagonal + run * choose(is_row, right * NEXT_COL, down * NEXT_ROW)
            _reach(space, cell, link | fans, length + step * slant + run * STRAIGHT)
        if rarely(step == in_line) and max(to_col - across, to_row - along) <= step:
            total = length + open_length(first, stack[_GOAL], slant)
            if total < stack[_BEST]:
                stack[_BEST], stack[_LAST_NODE] = total, node
        in_row, in_col, step = in_row + 1 + 8 * row_side, in_col + 1 + 8 * col_side, step + 1
        if across * along * bit_at(views, in_row) == 0:
            return step
        if remembers:  # threads may lose each other's bits, which costs only time
            quiet[u(here >> 6)] |= is_quiet << (here & 63)
        if rarely(step == last):
            _reach(space, first + step * diagonal, link | 1 << fan, length + step * slant)
            return step


@inline
def _are_apart(grid: Grid, start: int, goal: int, marks: Words, spare: Words) -> bool:
    """Diagonals cut no corner, so they join only what straight moves join."""
    seen, full_log = marks[_PAIR * grid.road.size :], spare[:1]
    outcome, _ = reach.search(grid, start, goal, Work(seen, full_log, spare[1:]), None)
    return outcome == NO_ROUTE


@kernel
def search(grid: Grid, start: int, goal: int, work: Work, rules: Rules) -> Outcome:
    """Leave the route in the stack for `trace`."""
    road, pitch, (marks, log, stack) = grid.road, grid.pitch, work
    views, slant = rules.views, DIAGONAL if rules.diagonal else 2 * STRAIGHT
    if not views.size:
        split = stack.size - views_size(grid.height, grid.width)
        if split < _NODES + _NODE_ROOM:
            return NO_ROOM, 0.0
        stack, views = stack[:split], stack[split:]
        turn(road, grid.height, grid.width, views)
    rows, cols = frames(grid)
    source, target, start, goal = start, goal, cell_at(start, pitch), cell_at(goal, pitch)
    space = _Space(marks, log, stack, pitch, min(grid.width, 64), slant, rules.quiet)
    for i in range(_NODES):
        stack[u(i)] = 0
    stack[_BEST], stack[_GOAL], stack[_TOP], stack[_SLANT] = _NEVER, goal, _NODES, slant
    level = stack[_LEVEL] = open_length(start, goal, slant) >> _BUCKET_SHIFT
    _reach(space, start, _ALL_FANS, 0)
    node = steps = effort = 0
    tiled, poll_steps = False, _LONG_SEARCH // (1 + max(grid.height, grid.width) // _LONG_LINE)
    polls_to_flood = _STEPS_A_WORD * road.size // _LONG_SEARCH + 1
    while stack[_WAITING]:
        while not node:
            bucket = _RING + (level & _BUCKETS - 1)
            node, stack[u(bucket)] = stack[u(bucket)], 0
            level += node == 0
        stack[_LEVEL] = level
        # Without diagonals all in a bucket are equally good, so the newest goes first.
        if level + (not rules.diagonal) > stack[_BEST] >> _BUCKET_SHIFT:
            break
        if rarely(stack[_TOP] + _NODE_ROOM >= stack.size):
            return NO_ROOM, 0.0
        if rarely(steps >= poll_steps):
            effort += steps
            tiled, steps, poll_steps, polls_to_flood = True, 0, _LONG_SEARCH, polls_to_flood - 1
            poll()
            spare = stack[stack[_TOP] :]
            if polls_to_flood == 0 and _are_apart(grid, source, target, marks, spare):
                break
        searched, node = node, stack[u(node + _NEXT)]
        if not rules.diagonal:
            node, stack[u(_RING + (level & _BUCKETS - 1))] = 0, node
        fans = stack[u(searched + _LINK)] & _ALL_FANS
        stack[_WAITING], effort = stack[_WAITING] - 1, effort + _STEPS_A_NODE
        while fans:
            fan, fans = trailing_zeros(fans), fans & fans - 1
            if rarely(tiled):  # a constant argument gives each kind of search its own code
                steps += _search_fan(space, views, rows, cols, searched, fan, True)
            else:
                steps += _search_fan(space, views, rows, cols, searched, fan, False)
    stack[EFFORT] = effort + steps
    wipe(marks, _PAIR * road.size, log, stack[_NOTES])
    if stack[_BEST] == _NEVER:
        return NO_ROUTE, 0.0
    return sum(moves_in(stack[_BEST])) + 1, in_steps(stack[_BEST])


@kernel
def trace(stack: Words, pitch: int, cells: Words) -> None:
    """Fill `cells` from the goal back: between two nodes, the straight part and the diagonal."""
    if not cells.size:
        return
    end, node = cells.size - 1, stack[_LAST_NODE]
    cell = cells[u(end)] = stack[_GOAL]
    while node:
        first = stack[u(node + _CELL)]
        (row, col), (first_row, first_col) = row_and_col(cell), row_and_col(first)
        down, right = np.sign(row - first_row) * NEXT_ROW, np.sign(col - first_col) * NEXT_COL
        straight = choose(abs(row - first_row) > abs(col - first_col), down, right)
        moves, diagonals = separation(cell, first)
        if stack[_SLANT] == DIAGONAL:
            end -= moves
            for i in range(diagonals):
                cells[u(end + i)] = first + i * (down + right)
        else:
            moves, diagonals = moves + diagonals, 2 * diagonals
            end -= moves
            for i in range(diagonals):
                cells[u(end + i)] = first + (i >> 1) * down + (i + 1 >> 1) * right
        for i in range(diagonals, moves):
            cells[u(end + i)] = cell - (moves - i) * straight
        poll_between(POLL_STEPS, end, end + moves)
        cell, node = first, stack[u(node + _LINK)] >> _PARENT_SHIFT
