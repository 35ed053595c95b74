"""Passes over whole rows of costs, which look only at road cells."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastmaze.kernels.support.compiler import kernel
from fastmaze.kernels.support.fused import pack_into, parts_of
from fastmaze.kernels.support.interrupts import POLL_STEPS, poll_every
from fastmaze.kernels.support.intrinsics import (
    bits_of,
    nonzero_bits,
    shift_down,
    trailing_zeros,
    u,
)
from fastmaze.kernels.support.layout import MARGIN, Words, pitch_of
from fastmaze.kernels.weighted.lanes import (
    ALL,
    WIDTH,
    below,
    every,
    greatest_of,
    larger,
    least_of,
    smaller,
    value_at,
    values_at,
    where,
)

_SHUFFLE = 13
_FEW, _SPARSE = 64, 7  # after so many samples for the mean, only one row in so many gives more
_EXPONENT_BIAS = 1023


@kernel
def narrow(
    road: Words, width: int, first_row: int, costs: NDArray[Any], out: NDArray[np.uint8]
) -> bool:
    """Copy costs to bytes, and say whether all were whole, from 1 to 255. `out` has 64 to spare."""
    for i in range(costs.size):
        cost = costs[u(i)]
        whole = np.int32(cost if (cost > 0) & (cost < 256) else costs.dtype.type(0))
        out[u(i)] = whole if costs.dtype.type(whole) == cost else 0
    pitch, unfit = pitch_of(width), 0
    for row in range(costs.size // width):
        for word in range(pitch):
            bits = road[u((first_row + row + MARGIN) * pitch + word)]
            unfit |= bits & ~nonzero_bits(out, row * width + 64 * word)
    return unfit == 0


@kernel
def survey(
    road: Words, width: int, rows: tuple[int, int], costs: NDArray[Any], kind: int, carves: bool
) -> tuple[float, float, float]:
    """Return the least and the greatest cost in some rows, and about their geometric mean.

    A cost that is NaN or inf makes the greatest inf, or if this `carves`, makes its cell a wall.
    """
    pitch, never, zeros = pitch_of(width), every(np.inf), every(0.0)
    least, greatest, unfit, exponents, count = never, zeros, 0, 0, 0
    for row in range(*rows):
        for col in range(0, width, WIDTH):
            word, index = (row + MARGIN) * pitch + (col >> 6), row * width + col
            cells = shift_down(road[u(word)], col) & ALL
            if cells == ALL:  # a constant mask is no mask, and those are slow on most processors
                values = values_at(costs, kind, index, ALL)
            else:
                values = values_at(costs, kind, index, cells)
            finite = cells & below(values, never)
            unfit |= cells ^ finite
            if carves:
                road[u(word)] ^= (cells ^ finite) << (col & 63)
            if finite == ALL:
                least, greatest = smaller(values, least), larger(values, greatest)
            else:
                least = smaller(where(finite, values, never), least)
                greatest = larger(where(finite, values, zeros), greatest)
            positive = finite & below(zeros, values) if row % _SPARSE == 0 or count < _FEW else 0
            if positive:  # one cell speaks for the lanes, and never the same one
                turn = row * _SHUFFLE + (col >> 5) & WIDTH - 1
                lane = turn + trailing_zeros((positive | positive << WIDTH) >> turn) & WIDTH - 1
                exponents += bits_of(value_at(costs, kind, index + lane)) >> 52
                count += 1
            poll_every(POLL_STEPS >> 4, word)
    low, high = least_of(least), np.inf if unfit and not carves else greatest_of(greatest)
    mean = 2.0 ** (exponents / count - _EXPONENT_BIAS + 0.5) if count else 1.0
    return low, high, min(max(low, mean), high) if count else 1.0


@kernel
def survey_each(
    planes: Words, width: int, costs: NDArray[np.float64], whole: NDArray[np.uint8], found: Any
) -> None:
    """For a stack of grids, write rows of what `survey` and `narrow` return, and the bytes."""
    words, cells = planes.size // found.shape[1], costs.size // found.shape[1]
    for i in range(found.shape[1]):
        road, own = planes[i * words : (i + 1) * words], costs[i * cells : (i + 1) * cells]
        found[0, i], found[1, i], found[2, i] = survey(
            road, width, (0, cells // width), own, 0, False
        )
        found[3, i] = narrow(road, width, 0, own, whole[i * cells :])


@kernel
def survey_at_once(
    values: bytes, width: int, room: Words, costs: NDArray[np.float64], whole: NDArray[np.uint8]
) -> tuple[tuple[float, float, float], bool]:
    """For a tiny grid, as `fused` takes it, return what `survey` and `narrow` do."""
    grid, _ = parts_of(room, pack_into(room, values, width), width)
    found = survey(grid.road, width, (0, grid.height), costs, 0, False)
    return found, narrow(grid.road, width, 0, costs, whole)
