"""Random numbers: SplitMix64 of a counter, so that one seed gives one maze on every platform."""

from typing import NamedTuple

from fastmaze.kernels.support.compiler import inline
from fastmaze.kernels.support.interrupts import POLL_STEPS, poll_every
from fastmaze.kernels.support.intrinsics import (
    multiply_high,
    shift_down,
    wrapping_add,
    wrapping_multiply,
)

CHANCE_SCALE = 1 << 53  # a probability is passed as a count out of this


class Options(NamedTuple):
    chance: int = 0
    size: int = 0


@inline
def _mix(value: int) -> int:
    value = wrapping_multiply(value ^ shift_down(value, 30), -0x40A7B892E31B1A47)
    value = wrapping_multiply(value ^ shift_down(value, 27), -0x6B2FB644ECCEEE15)
    return value ^ shift_down(value, 31)


@inline
def draw(seed: int, turn: int) -> int:
    """Return the 53 random bits of this turn. Every loop draws, so this is where they poll."""
    poll_every(POLL_STEPS, turn)
    return shift_down(_mix(wrapping_add(seed, wrapping_multiply(turn, -0x61C8864680B583EB))), 11)


@inline
def pick(seed: int, turn: int, count: int) -> int:
    """Return a number from 0 to below `count`."""
    return multiply_high(draw(seed, turn) << 11, count)
