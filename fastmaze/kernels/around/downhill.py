"""Give each cell of a field a move, from STEPS, to a cell that its total came from."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastmaze.kernels.support.compiler import inline, kernel
from fastmaze.kernels.support.intrinsics import low_bits, u
from fastmaze.kernels.support.layout import STEPS, Grid, Words, bits_from, position_of
from fastmaze.kernels.weighted.lanes import (
    WIDTH,
    below,
    every,
    get_where,
    put_where,
    where,
)
from fastmaze.kernels.weighted.prices import Rules, after, axis_of, costs_at, length_of

Arrows = NDArray[np.uint8]  # flat: a move for each cell

STAY, LEFT, RIGHT, UP, DOWN = np.arange(5, dtype=np.uint8)


@inline
def _lowest(here: Any, left: Any, right: Any, up: Any, down: Any, never: Any) -> Any:
    """Sideways comes first, so that long runs of a row lead to one goal."""
    move = UP if up < here else DOWN if down < here else STAY
    move = LEFT if left < here else RIGHT if right < here else move
    return move if here < never else STAY


@inline
def _at_edge(steps: NDArray[Any], width: int, index: int, col: int, never: Any) -> Any:
    left = steps[u(index - 1)] if col else never
    right = steps[u(index + 1)] if col < width - 1 else never
    up = steps[u(index - width)] if index >= width else never
    down = steps[u(index + width)] if index + width < steps.size else never
    return _lowest(steps[u(index)], left, right, up, down, never)


@kernel
def by_steps(steps: NDArray[Any], width: int, top: int, bottom: int, arrows: Arrows) -> None:
    """Do some rows of a field of whole steps: first as one run, for speed, and then their edges."""
    never, height = steps.dtype.type(np.iinfo(steps.dtype).max), steps.size // width
    first = max(top, 1) * width
    for i in range(min(bottom, height - 1) * width - first):
        at = first + i
        left, right = steps[u(at - 1)], steps[u(at + 1)]
        up, down = steps[u(at - width)], steps[u(at + width)]
        arrows[u(at)] = _lowest(steps[u(at)], left, right, up, down, never)
    for row in range(top, bottom):
        for col in range(0, width, max(1, width - 1) if 0 < row < height - 1 else 1):
            index = row * width + col
            if steps[u(index)] < never:
                arrows[u(index)] = _at_edge(steps, width, index, col, never)
            else:
                arrows[u(index)] = 0


@kernel
def by_prices(
    grid: Grid, totals: Words, rules: Rules, top: int, bottom: int, arrows: Arrows
) -> None:
    """Do some rows of a field of floats, which was made by these rules."""
    road, pitch, _, width = grid
    for row in range(top, bottom):
        for col in range(0, width, WIDTH):
            index, here = row * width + col, position_of(row, col, pitch)
            inside = low_bits(min(WIDTH, width - col))
            cells = bits_from(road, here, 0) & inside
            own, cost = get_where(totals, index, cells), costs_at(rules, index, cells)
            cells &= below(own, every(np.inf))
            chosen = every(0.0)
            for move in range(1, 9 if rules.diagonal else 5):
                down, right = STEPS[move, 0], STEPS[move, 1]
                legal = cells & bits_from(road, here + right, down * pitch)
                if not rules.cuts_corners:
                    legal &= bits_from(road, here, down * pitch) & bits_from(road, here + right, 0)
                if not legal:
                    continue
                other, axis = index + down * width + right, axis_of(down, right, 0)
                total = get_where(totals, other, legal)
                left = costs_at(rules, other, legal) * every(length_of(rules, row + down, axis))
                entered = cost * every(length_of(rules, row, axis))
                moved = after(total, left, entered, rules.pays, rules.lift)
                legal &= below(total, own) & ~below(own, moved)
                chosen, cells = where(legal, every(float(move)), chosen), cells ^ legal
            put_where(arrows, index, inside, chosen)
