"""Jump point search: A* with 8 neighbours that stops only where a route may bend round a corner.

Some shortest route takes its diagonal moves as early as it can. Between two corners it then runs
diagonally and after that straight, so a node searches *fans*: it walks a diagonal, and from each
cell of it scans the row and the column, a word at a time. A scan that passes the end of a wall
makes a node there, with a fan round that corner. Bit 0 of a fan's number means left, and bit 1 up.

Nodes wait in a ring of buckets, in no order within one. A node that is then reached by a shorter
way is searched again, and the search ends once no bucket could hold a shorter route.
"""

import numpy as np

from fastmaze.kernels.compiler import inline, kernel
from fastmaze.kernels.interrupts import POLL_MASK, poll
from fastmaze.kernels.intrinsics import (
    bits_of,
    choose,
    rarely,
    shift_down,
    trailing_zeros,
    u,
    word_at_byte,
)
from fastmaze.kernels.layout import (
    NEXT_COL,
    NEXT_ROW,
    NO_ROOM,
    NO_ROUTE,
    Words,
    bit_at,
    cell_at,
    row_and_col,
    separation,
)
from fastmaze.kernels.marks import note, wipe
from fastmaze.kernels.octile import DIAGONAL, STRAIGHT, in_steps, open_length
from fastmaze.kernels.views import Frame, frames, place, road_shape, turn, views_size

PLANES = 2  # for each word of the grid: which cells have a node, and the page that lists them

_BUCKETS = 256
_BUCKET_SHIFT = 27  # a bucket spans about 1.4 steps
_FAN_STEPS = 24  # a longer diagonal goes on as a node of its own, if the search gets that far
_NODE_ROOM = 4 * (2 * _FAN_STEPS + 1) * (64 + 4)  # what searching one node can add

# The stack holds the route's cost and these counters, then the ring, then nodes and pages.
_BEST, _LAST_NODE, _GOAL, _TOP, _LEVEL, _WAITING, _NOTES, _RING = range(1, 9)
_NODES = _RING + _BUCKETS

# A node's words. Its link is `parent << 4 | fans`, and the next node is in the same bucket.
_CELL, _LINK, _LENGTH, _NEXT = range(4)
_ALL_FANS = 15
_NEVER = (1 << 63) - 1

Work = tuple[Words, Words, Words, int, int]  # marks, log, stack, pitch, words in a page


@inline
def _scan(views: Words, position: int, side: int) -> tuple[int, int, int, int]:
    """Run to a wall, or to a cell beside which a wall has just ended.

    Return the steps taken, and as bits: whether it was such a cell, and whether the wall was in
    the line `side` bytes on, and in the line `side` bytes back.
    """
    byte, ahead = position >> 3, -2 << (position & 7)
    while True:
        road = word_at_byte(views, byte)
        near, far = word_at_byte(views, byte + side), word_at_byte(views, byte - side)
        near, far = near & ~(near << 1), far & ~(far << 1)
        stops = (near | far | ~road) & ahead
        if stops:
            break
        byte, ahead = byte + 7, -2
    stop = trailing_zeros(stops)
    is_corner = shift_down(road, stop) & 1
    steps = 8 * byte + stop - position - 1 + is_corner
    return steps, is_corner, shift_down(near, stop) & 1, shift_down(far, stop) & 1


@inline
def _reach(work: Work, cell: int, link: int, length: int) -> None:
    """Make a node and queue it, unless `cell` has one that is as short."""
    marks, log, stack, pitch, page_size = work
    row, col = row_and_col(cell)
    at = PLANES * (row * pitch + (col >> 6))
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
    due = length + open_length(cell, stack[_GOAL]) >> _BUCKET_SHIFT
    bucket = _RING + (min(due, stack[_LEVEL] + _BUCKETS - 1) & _BUCKETS - 1)
    stack[u(node + _NEXT)], stack[u(bucket)] = stack[u(bucket)], node
    stack[_WAITING] += 1


@inline
def _search_fan(work: Work, views: Words, rows: Frame, cols: Frame, node: int, fan: int) -> None:
    stack = work[2]
    first, length, link = stack[u(node + _CELL)], stack[u(node + _LENGTH)], node << 4
    right, down = 1 - 2 * (fan & 1), 1 - (fan & 2)
    (row, col), (goal_row, goal_col) = row_and_col(first), row_and_col(stack[_GOAL])
    in_row, in_col = place(rows, row, col, fan & 1), place(cols, col, row, fan & 2)
    row_side, col_side = right * down * rows[1] >> 3, right * down * cols[1] >> 3
    to_row, to_col = (goal_row - row) * down, (goal_col - col) * right
    diagonal, step = down * NEXT_ROW + right * NEXT_COL, 0
    while True:
        across, is_corner, near, far = _scan(views, in_row, row_side)
        if is_corner:
            cell = first + step * diagonal + across * right * NEXT_COL
            fans = near << fan | far << (fan ^ 2)
            _reach(work, cell, link | fans, length + step * DIAGONAL + across * STRAIGHT)
        along, is_corner, near, far = _scan(views, in_col, col_side)
        if is_corner:
            cell = first + step * diagonal + along * down * NEXT_ROW
            fans = near << fan | far << (fan ^ 1)
            _reach(work, cell, link | fans, length + step * DIAGONAL + along * STRAIGHT)
        if rarely(step == min(to_row, to_col)) and max(to_col - across, to_row - along) <= step:
            total = length + open_length(first, stack[_GOAL])
            if total < stack[_BEST]:
                stack[_BEST], stack[_LAST_NODE] = total, node
        in_row, in_col, step = in_row + 1 + 8 * row_side, in_col + 1 + 8 * col_side, step + 1
        if across * along * bit_at(views, in_row) == 0:
            return
        if rarely(step == _FAN_STEPS):
            _reach(work, first + step * diagonal, link | 1 << fan, length + step * DIAGONAL)
            return


@inline
def _count_cells(stack: Words) -> int:
    count, cell, node = 1, stack[_GOAL], stack[_LAST_NODE]
    while node:
        count += separation(cell, stack[u(node + _CELL)])[0]
        cell, node = stack[u(node + _CELL)], stack[u(node + _LINK)] >> 4
    return count


@kernel
def search(
    road: Words,
    pitch: int,
    start: int,
    goal: int,
    marks: Words,
    log: Words,
    stack: Words,
    views: Words,
) -> int:
    """Leave the route in `stack` for `trace`, its cost first, and return its number of cells."""
    rows, cols = frames(road, pitch, views)
    start, goal = cell_at(start, pitch), cell_at(goal, pitch)
    work = marks, log, stack, pitch, min(views[0], 64)
    for i in range(_NODES):
        stack[u(i)] = 0
    stack[_BEST], stack[_GOAL], stack[_TOP] = _NEVER, goal, _NODES
    level = stack[_LEVEL] = open_length(start, goal) >> _BUCKET_SHIFT
    _reach(work, start, _ALL_FANS, 0)
    poll_top = _NODES
    poll_words = POLL_MASK // (1 + max(rows[1], cols[1]) // 1024)  # long lines make slow scans
    node = 0
    while stack[_WAITING]:
        while not node:
            bucket = _RING + (level & _BUCKETS - 1)
            node, stack[u(bucket)] = stack[u(bucket)], 0
            level += node == 0
        stack[_LEVEL] = level
        if level > stack[_BEST] >> _BUCKET_SHIFT:
            break
        if rarely(stack[_TOP] >= poll_top):
            if stack[_TOP] + _NODE_ROOM >= stack.size:
                return NO_ROOM
            if poll_top > _NODES:
                poll()
            poll_top = min(stack[_TOP] + poll_words, stack.size - _NODE_ROOM)
        searched, node = node, stack[u(node + _NEXT)]
        fans = stack[u(searched + _LINK)] & _ALL_FANS
        stack[_WAITING] -= 1
        while fans:
            _search_fan(work, views, rows, cols, searched, trailing_zeros(fans))
            fans &= fans - 1
    wipe(marks, PLANES * road.size, log, stack[_NOTES])
    if stack[_BEST] == _NEVER:
        return NO_ROUTE
    stack[0] = bits_of(in_steps(stack[_BEST]))
    return _count_cells(stack)


@kernel
def turn_and_search(
    road: Words, pitch: int, start: int, goal: int, marks: Words, log: Words, stack: Words
) -> int:
    """Search a grid that has only this query, with its views at the end of the stack."""
    height, width = road_shape(road, pitch)
    split = stack.size - views_size(height, width)
    if split < _NODES + _NODE_ROOM:
        return NO_ROOM
    turn(road, height, width, stack[split:])
    return search(road, pitch, start, goal, marks, log, stack[:split], stack[split:])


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
        end -= moves
        for i in range(diagonals):
            cells[u(end + i)] = first + i * (down + right)
        for i in range(diagonals, moves):
            cells[u(end + i)] = cell - (moves - i) * straight
        if rarely(end & POLL_MASK > (end + moves) & POLL_MASK):
            poll()
        cell, node = first, stack[u(node + _LINK)] >> 4
