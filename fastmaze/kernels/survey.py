"""One pass over an array of costs, for all that decides how to search it."""

import numpy as np
from numpy.typing import NDArray

from fastmaze.kernels.compiler import kernel
from fastmaze.kernels.intrinsics import bits_of, float_of, shift_down, u
from fastmaze.kernels.layout import MARGIN, Words, pitch_of

_ROUNDER = 2.0**52  # adding this leaves a small whole number in the low bits of a float
_MOST = (1 << 63) - 1


@kernel
def survey(
    road: Words, width: int, first_row: int, costs: NDArray[np.float64], whole: NDArray[np.uint8]
) -> tuple[float, float, int, int, bool]:
    """Look at the road cells of some whole rows, and write their costs to `whole` as bytes.

    Return the least and greatest cost, the sum of the costs' exponents, the number of road cells,
    and whether any cost has a fraction. Costs are compared by their bits, so a NaN shows as one of
    the extremes.
    """
    pitch = pitch_of(width)
    least, greatest, exponents, count, fractions = _MOST, 0, 0, 0, 0
    for row in range(costs.size // width):
        for word in range(pitch):
            bits = road[u((first_row + row + MARGIN) * pitch + word)]
            first = row * width + 64 * word
            for i in range(min(64, width - 64 * word)):
                cost, on_road = costs[u(first + i)], -(shift_down(bits, i) & 1)
                rounded = cost + _ROUNDER
                whole[u(first + i)] = bits_of(rounded)
                fractions |= (bits_of(rounded - _ROUNDER) ^ bits_of(cost)) & on_road
                least = min(least, bits_of(cost) & on_road | _MOST & ~on_road)
                greatest = max(greatest, bits_of(cost) & on_road)
                exponents += shift_down(bits_of(cost) & on_road, 52)
                count -= on_road
    return float_of(least), float_of(greatest), exponents - 1023 * count, count, fractions != 0
