"""Wall up cells that no route needs, many an instruction.

The tip of a dead end is on no route. Nor does a shortest route need the cell in the corner of a
2 × 2 block, if the cell opposite serves as well: that thins wide ground until its dead ends show.
"""

import math

from fastmaze.kernels.steps import sample
from fastmaze.kernels.support.compiler import inline, subroutine
from fastmaze.kernels.support.interrupts import poll_between
from fastmaze.kernels.support.intrinsics import count_ones, keep_separate, u
from fastmaze.kernels.support.layout import Grid, Words, layer_rows, least_steps, neighbours_in_row

_SMALLEST, _LARGEST = 64, 1 << 25  # words; past this, the memory of another plane matters more
_BAND_WORDS = 1 << 12  # a band goes through all its passes while it is in cache
_BAND_ROWS = 64  # but dead ends that leave the band stay, so it must not be thin
_POLL_WORDS = 1 << 18
_PASSES = 4  # between two counts of what is left


@inline
def _band_words(size: int, pitch: int) -> int:
    """A band has a row more at each side, and a word more at each end."""
    return min((max(_BAND_WORDS // pitch, _BAND_ROWS) + 2) * pitch, size - 2 * pitch) + 2


@inline
def room(grid: Grid) -> int:
    """Return the words that pruning a plane takes: a copy, and two bands a half. 0 means never."""
    size = grid.road.size
    fits = _SMALLEST <= size <= _LARGEST and not layer_rows(grid)
    return size + 4 * _band_words(size, grid.pitch) if fits else 0


@subroutine
def _shorten(band: Words, out: Words, pitch: int, onwards: int) -> None:
    """Wall up tips; and corners too, of those blocks that lie `onwards` of them, unless it is 0."""
    keep_separate()
    for at in range(pitch + 1, band.size - pitch - 1):
        (left, right), up, down = (
            neighbours_in_row(band, at),
            band[u(at - pitch)],
            band[u(at + pitch)],
        )
        bends = (left | right) & (up | down)
        if onwards:
            far_left, far_right = neighbours_in_row(band, at + onwards)
            bends &= band[u(at - onwards)] | ~(left & far_left | right & far_right)
        out[u(at)] = band[u(at)] & (left & right | up & down | bends)
    edge = pitch + 1 if onwards < 0 else band.size - 2 * pitch - 1
    for at in range(edge, edge + abs(onwards)):  # the next band may wall up the opposite corners
        out[u(at)] = band[u(at)]


@inline
def _count(band: Words) -> int:
    cells = 0
    for i in range(band.size):
        cells += count_ones(band[u(i)])
    return cells


@subroutine
def prune_half(
    road: Words, pitch: int, ends: tuple[int, int], half: int, corners: bool, worth: int, out: Words
) -> None:
    """Copy every other band of `road` to `out`, and prune it for as long as that saves time.

    Removing a cell is `worth` a pass over so many words.
    """
    words = _band_words(road.size, pitch)
    step, spare = words - 2 * pitch - 2, out[u(road.size + 2 * half * words) :]
    for i in range(2 * pitch):
        out[u(half * (road.size - 2 * pitch) + i)] = 0
    for first in range(2 * pitch + half * step, road.size - 2 * pitch, 2 * step):
        origin, size = first - pitch - 1, min(step, road.size - 2 * pitch - first) + 2 * pitch + 2
        band, other = spare[: u(size)], spare[u(words) : u(words + size)]
        for i in range(size):
            band[u(i)] = other[u(i)] = road[u(origin + i)]
        before, onwards = _count(band), pitch * corners
        while True:
            for _ in range(_PASSES):
                _shorten(band, other, pitch, onwards)
                band, other, onwards = other, band, -onwards
                for end in ends:
                    if 0 <= (end >> 6) - origin < size:
                        band[u((end >> 6) - origin)] |= 1 << (end & 63)
            removed = before - _count(band)
            before -= removed
            if removed * worth <= _PASSES * size:
                break
        for i in range(pitch + 1, size - pitch - 1):
            out[u(origin + i)] = band[u(i)]
        poll_between(_POLL_WORDS, first, first + 2 * step)


@inline
def pruned(grid: Grid, start: int, goal: int, worth: int, stack: Words) -> tuple[Words, Words]:
    """Put a plane without its dead ends at the end of the stack.

    Return it, and the stack that is left: none, if that is too small.
    """
    words = room(grid)
    if 2 * words > stack.size:
        return grid.road[:], stack[:0]
    for half in range(2):
        prune_half(grid.road, grid.pitch, (start, goal), half, False, worth, stack[-words:])
    return stack[-words:][: grid.road.size], stack[:-words]


@subroutine
def for_route(grid: Grid, start: int, goal: int, worth: int, stack: Words) -> tuple[Words, Words]:
    """As `pruned` for a long route in a maze, and otherwise the plane and the stack as they are."""
    is_far = least_steps(grid, start, goal) >= math.sqrt(grid.road.size)
    if room(grid) and is_far and sample.is_narrow(sample.sample(grid, start, goal)):
        return pruned(grid, start, goal, worth, stack)
    return grid.road[:], stack[:]
