"""Lengths with diagonals as whole numbers, so that adding them up never rounds.

`DIAGONAL / STRAIGHT` is a convergent of √2: sums of the two compare as the true lengths do, unless
the counts of diagonals differ by more than `STRAIGHT`. A word holds 69 billion steps.
"""

import math

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from fastmaze.kernels.support.compiler import inline, kernel
from fastmaze.kernels.support.intrinsics import u
from fastmaze.kernels.support.layout import separation

STRAIGHT = 93_222_358
DIAGONAL = 131_836_323


@inline
def open_length(cell: int, other: int, slant: int) -> int:
    """Return the length of the shortest route over open ground, if a diagonal is `slant`."""
    longer, shorter = separation(cell, other)
    return longer * STRAIGHT + shorter * (slant - STRAIGHT)


@register_jitable(_nrt=False)
def moves_in(length: int) -> tuple[int, int]:
    """Return the numbers of straight and of diagonal moves that add up to a length."""
    diagonals = length % STRAIGHT * DIAGONAL % STRAIGHT  # DIAGONAL² is 1, modulo STRAIGHT
    return (length - diagonals * DIAGONAL) // STRAIGHT, diagonals


@register_jitable(_nrt=False)
def in_steps(length: int) -> float:
    """Return a length as straight moves + √2 × diagonal moves."""
    straights, diagonals = moves_in(length)
    return straights + diagonals * math.sqrt(2)


def greatest_within(limit: float) -> float:
    """Return the greatest length that `in_steps` puts at `limit` or below."""
    if limit * STRAIGHT >= 2**62:
        return math.inf
    length = round(limit * STRAIGHT)
    return float(length - (in_steps(length) > limit))


@inline
def _remainder(number: float) -> float:
    """Return a whole number modulo STRAIGHT, in floats, which vectorise."""
    return number - np.floor((number + 0.5) * (1 / STRAIGHT)) * STRAIGHT


@kernel
def to_steps(lengths: NDArray[np.float64]) -> None:
    """Apply `in_steps` to all that are finite."""
    for i in range(lengths.size):
        length = lengths[u(i)]
        diagonals = _remainder(_remainder(length) * (DIAGONAL - STRAIGHT))
        straights = np.rint((length - diagonals * DIAGONAL) * (1 / STRAIGHT))
        lengths[u(i)] = straights + diagonals * math.sqrt(2) if length < math.inf else length
