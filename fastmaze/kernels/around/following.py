"""Follow a flow's arrows. They come from `downhill`, so they never circle or leave the grid."""

from typing import Any

from numpy.typing import NDArray

from fastmaze.kernels.around.downhill import LEFT, RIGHT, Arrows
from fastmaze.kernels.support.compiler import inline, kernel
from fastmaze.kernels.support.interrupts import POLL_STEPS, poll_every
from fastmaze.kernels.support.intrinsics import u
from fastmaze.kernels.support.layout import NEXT_COL, NEXT_ROW, STEPS, Words

_CELL_STEPS = STEPS @ [NEXT_ROW, NEXT_COL]


@kernel
def name_one(costs: NDArray[Any], never: Any, number: int, goals: NDArray[Any]) -> None:
    """Give the cells that have a way the number of the only goal, and the rest -1."""
    for i in range(costs.size):
        goals[u(i)] = number if costs[u(i)] < never else -1


@kernel
def name_goals(arrows: Arrows, offsets: Words, first: int, end: int, goals: NDArray[Any]) -> None:
    """Give some cells the number of the goal that they lead to. Goals have theirs; the rest, -1.

    Cells of a row that point at each other are named together. A walk stops at the first cell that
    knows, and is then made again to tell the others. Threads may cross each other's cells, since
    they write the same numbers.
    """
    index = first
    while index < end:
        if arrows[u(index)] == 0:
            index += 1
            continue
        head = index
        while arrows[u(head)] == RIGHT:
            head += 1
        last = at = head + offsets[arrows[u(head)]]
        steps = 0
        while goals[u(last)] < 0:
            last, steps = last + offsets[arrows[u(last)]], steps + 1
            poll_every(POLL_STEPS, steps)
        goal = goals[u(last)]
        while at != last:
            goals[u(at)], at = goal, at + offsets[arrows[u(at)]]
        while index < end and (index <= head or arrows[u(index)] == LEFT):
            goals[u(index)], index = goal, index + 1


@inline
def _walk(arrows: Arrows, offsets: Words, index: int, cell: int, cells: Words, at: int) -> int:
    """Write a route from `at` on. Return where it ends, or -1 if it does not fit."""
    while at < cells.size:
        cells[u(at)], move, at = cell, arrows[u(index)], at + 1
        if move == 0:
            return at
        index, cell = index + offsets[move], cell + _CELL_STEPS[move]
        poll_every(POLL_STEPS, at)
    return -1


@kernel
def follow(
    arrows: Arrows, offsets: Words, indexes: Words, starts: Words, counts: Words, cells: Words
) -> tuple[int, int]:
    """Write the routes from some cells, end to end. An index below 0 has none.

    Return how many fitted, and their cells.
    """
    written = 0
    for i in range(indexes.size):
        end = written
        if indexes[u(i)] >= 0:
            end = _walk(arrows, offsets, indexes[u(i)], starts[u(i)], cells, written)
        if end < 0:
            return i, written
        counts[u(i)], written = end - written, end
    return indexes.size, written
