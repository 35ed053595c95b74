"""The moves of a breadth-first search between two ends: *hops* of one cell, or of two.

Two steps always lead to a cell of the same colour on a chessboard, a *room*: straight through a
*passage*, or round a corner. Mazes seldom have one room diagonal to another, so there hops of two
halve the work, and going round a corner can be slow. They are right on any ground.

An *entry* is `position << 24 | level << 6 | 4 * heading`, and a cell is marked when its entry is
taken. Marks are two bits a cell. With hops of one they hold 1, and bit 1 of the level, which tells
a nearer neighbour from a further one. A room has its passage's bits too, and holds its heading.
"""

import numpy as np

from fastmaze.kernels.steps.frontier import NEXT_LEVEL, WORD_SHIFT, enqueue, level_of, tabulate
from fastmaze.kernels.support.compiler import inline
from fastmaze.kernels.support.intrinsics import choose, rarely, shift_down, u
from fastmaze.kernels.support.layout import Grid, Words, bit_at, bits_from, layer_words

PLANES = 2
_CELL_SHIFT = 5  # from a position to its word of marks

# Headings count from 1: the four straight moves, the four round a corner, that of an end, and in a
# volume those to the layer before and to the layer after.
MOVES = [(0, 0), (0, -1), (-1, 0), (0, 1), (1, 0), (-1, -1), (-1, 1), (1, -1), (1, 1)]
MOVES += [(0, 0)] * 3
_DOWNS, _RIGHTS = np.array(MOVES).T.copy()
_FIRST_CORNER, _AT_END, _BEFORE, _AFTER = 5, 9, 10, 11
CORNER_CELLS = 0b101_000_101  # of a *window*, the 3 × 3 cells round a cell


def _worth_making(stride: int, heading: int) -> Words:
    """Return, for each window, a bit for each straight move that is worth making next."""
    road = (np.arange(512) >> np.arange(9)[:, None] & 1).reshape(3, 3, -1)
    (came_down, came_right), ways = MOVES[heading], np.zeros(512, np.int64)
    for way, (down, right) in enumerate(MOVES[1:_FIRST_CORNER]):
        is_open = road[1, 1] & road[1 + down, 1 + right]
        if stride == 1 and came_down and right:  # going sideways first would be as short
            is_open &= ~road[1 - came_down, 1 + right]
        ways |= is_open * ((down, right) != (-came_down, -came_right)) << way
    return ways


_WAYS = np.concatenate(
    [sum(_worth_making(stride, h) << 4 * h for h in range(1, len(MOVES))) for stride in (1, 2)]
)


@inline
def entry_at(end: int) -> int:
    return end << WORD_SHIFT | 4 * _AT_END


@inline
def position_in(entry: int) -> int:
    return entry >> WORD_SHIFT


@inline
def word_of(entry: int) -> int:
    return entry >> WORD_SHIFT + _CELL_SHIFT


@inline
def _shift(position: int, stride: int) -> int:
    return 2 * (position & -stride) & 63


@inline
def mark_at(marks: Words, position: int, stride: int) -> int:
    return shift_down(marks[u(position >> _CELL_SHIFT)], _shift(position, stride)) & (
        15 if stride == 2 else 3
    )


@inline
def mark_of(entry: int, levels: int, stride: int) -> int:
    """Return an entry's mark, in place in its word. `levels` were taken off it by sliding."""
    mark = entry >> 2 & 15 if stride == 2 else level_of(entry) + levels & 2 | 1
    return mark << _shift(position_in(entry), stride)


@inline
def _step(heading: int, pitch: int) -> int:
    return _DOWNS[u(heading)] * 64 * pitch + _RIGHTS[u(heading)]


@inline
def _onwards(heading: int, step: int) -> int:
    return (step << WORD_SHIFT) + NEXT_LEVEL + 4 * heading


@inline
def fill_moves(stack: Words, pitch: int, stride: int) -> None:
    """Tabulate what each set of ways adds to an entry that has no heading."""
    right, down = stride, stride * 64 * pitch
    tabulate(stack, _onwards(1, -right), _onwards(2, -down), _onwards(3, right), _onwards(4, down))


@inline
def window_at(road: Words, pitch: int, here: int) -> int:
    above, below = bits_from(road, here - 1, -pitch), bits_from(road, here - 1, pitch)
    return (above & 7) + 8 * (bits_from(road, here - 1, 0) & 7) + 64 * (below & 7)


@inline
def ways_on(window: int, stride: int, entry: int) -> int:
    return shift_down(_WAYS[u(512 * (stride - 1) + window)], entry) & 15


@inline
def _through_layers(
    grid: Grid, stack: Words, tail: int, entry: int, is_new: int
) -> tuple[int, int]:
    """Enqueue the moves to other layers. Return the tail, and the ways not worth going in this one.

    After a move between layers, those are the ways that were open before it.
    """
    here, heading, layer = position_in(entry), entry >> 2 & 15, 64 * layer_words(grid)
    for onwards, step in ((_BEFORE, -layer), (_AFTER, layer)):
        stack[u(tail)] = (entry & -64) + _onwards(onwards, step)
        tail += is_new & bit_at(grid.road, here + step) & (heading != onwards ^ 1)
    behind = window_at(grid.road, grid.pitch, here + choose(heading == _BEFORE, layer, -layer))
    return tail, choose(heading >= _BEFORE, _WAYS[u(behind)] >> 4 * _AT_END, 0)


@inline
def take(
    road: Words,
    grid: Grid,
    marks: Words,
    stack: Words,
    tail: int,
    entry: int,
    levels: int,
    stride: int,
) -> tuple[int, int]:
    """Mark a cell and enqueue its hops. Return the new tail, and 1 if it is road and was unseen."""
    here, pitch = position_in(entry), grid.pitch
    window = window_at(road, pitch, here)
    is_new = (mark_at(marks, here, stride) == 0) & window >> 4
    marks[u(word_of(entry))] |= mark_of(entry, levels, stride) & -is_new
    ways = ways_on(window, stride, entry) & -is_new
    if layer_words(grid):
        tail, needless = _through_layers(grid, stack, tail, entry, is_new)
        ways &= ~needless
    tail = enqueue(stack, tail, entry & -64, ways)
    if stride == 2 and rarely(window & CORNER_CELLS & -is_new != 0):
        for heading in range(_FIRST_CORNER, _AT_END):
            down, right = 3 * _DOWNS[heading], _RIGHTS[heading]
            stack[u(tail)] = (entry & -64) + _onwards(heading, _step(heading, pitch))
            tail += window >> 4 + down + right & (window >> 4 + down | window >> 4 + right) & 1
    return tail, is_new


@inline
def room_before(road: Words, pitch: int, marks: Words, room: int) -> tuple[int, int]:
    """Return the passage by which a room was entered, and the room before that."""
    heading = mark_at(marks, room, 2)
    step = _step(heading, pitch)
    if rarely(heading >= _FIRST_CORNER):
        sideways = room - _RIGHTS[u(heading)]
        return sideways if bit_at(road, sideways) else 2 * room - sideways - step, room - step
    return room - step, room - 2 * step


@inline
def cell_before(grid: Grid, marks: Words, cell: int, level: int) -> int:
    """Return a neighbour of `cell` on `level`, which is one less than its own."""
    before, layer = cell + 64 * grid.pitch, 64 * layer_words(grid)
    for step in (layer, -layer, -64 * grid.pitch, 1, -1):
        if step:
            before = choose(mark_at(marks, cell + step, 1) == level & 2 | 1, cell + step, before)
    return before
