"""What the searches with costs share.

Each is a *flood*, `(road, sources, goal, marks, log, stack, terrain, limit, field)`. It either
writes the totals up to `limit` in `field`, which starts as all inf, or if `field` is empty, seeks
`goal` and returns as a search does. The stack then holds the route's cost and where its cells
begin; they run from the goal back.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastmaze.kernels.compiler import inline, kernel, template
from fastmaze.kernels.interrupts import POLL_MASK, poll
from fastmaze.kernels.intrinsics import bits_of, rarely, u
from fastmaze.kernels.layout import Words, row_and_col, separation

Costs = NDArray[Any]  # flat, in the order of the grid's cells
Field = NDArray[np.float64]  # likewise
# The costs, the width, the least cost, a typical cost, and whether diagonals are allowed.
Terrain = tuple[Costs, int, float, float, bool]

HEADER = 8


@inline
def index_of(cell: int, width: int) -> int:
    row, col = row_and_col(cell)
    return row * width + col


@inline
def finish(stack: Words, first: int, count: int, terrain: Terrain) -> int:
    """Add up the route of `count` cells at `stack[first:]` as a flood does, and return `count`."""
    costs, width = terrain[:2]
    total = 0.0
    for i in range(first + count - 2, first - 1, -1):
        length = math.sqrt(2) if separation(stack[u(i)], stack[u(i + 1)])[1] else 1.0
        total += length * costs[u(index_of(stack[u(i)], width))]
    stack[0], stack[1] = bits_of(total), first
    return count


@template
def seek(flood: Callable[..., int], road: Words, start: int, goal: int, work: Any) -> int:
    """Use a flood as a search. `work` is the marks, the log, the stack and the terrain."""
    marks, log, stack, terrain = work
    stack[0], no_field = start, stack[:0].view(np.float64)
    return flood(road, stack[:1], goal, marks, log, stack, terrain, math.inf, no_field)


@kernel
def trace(stack: Words, pitch: int, cells: Words) -> None:
    for i in range(cells.size):
        cells[u(i)] = stack[u(stack[1] + cells.size - 1 - i)]
        if rarely(i & POLL_MASK == POLL_MASK):
            poll()
