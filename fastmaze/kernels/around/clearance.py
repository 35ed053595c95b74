"""Wear the road away by a disc, in time that grows with its radius and not with its area.

Wearing a row sideways can wait until more rows have joined it. So go out from the disc's middle
row: join each pair of rows, and wear the result by as much as the next pair is narrower.
"""

from fastmaze.kernels.support.compiler import inline, kernel
from fastmaze.kernels.support.interrupts import POLL_STEPS, poll_between
from fastmaze.kernels.support.intrinsics import u
from fastmaze.kernels.support.layout import Words, neighbours_in_row


@inline
def _wear(band: Words, out: Words) -> None:
    """Keep the cells that have road on both sides. Each band has a word of wall at either end."""
    for at in range(1, band.size - 1):
        left, right = neighbours_in_row(band, at)
        out[u(at)] = left & band[u(at)] & right


@kernel
def erode(
    road: Words, pitch: int, words: tuple[int, int], reaches: Words, spare: Words, out: Words
) -> None:
    """Do the rows in a range of `words`, in as many at a time as half of `spare` holds.

    The disc's row that is i from its middle reaches `reaches[i]` cells to each side.
    """
    (begin, end), step, done = words, spare.size // 2 - 2, 0
    for first in range(begin, end, step):
        size = min(step, end - first)
        band, other = spare[: size + 2], spare[step + 2 : step + size + 4]
        band[size + 1] = other[size + 1] = band[0] = other[0] = 0
        for i in range(size):
            band[u(i + 1)] = -1
        for gap in range(reaches.size):
            above, below = first - gap * pitch, first + gap * pitch
            for i in range(size):
                band[u(i + 1)] &= road[u(above + i)] & road[u(below + i)]
            for _ in range(reaches[gap] - (reaches[gap + 1] if gap + 1 < reaches.size else 0)):
                _wear(band, other)
                band, other = other, band
            poll_between(POLL_STEPS, done, done + size)
            done += size
        for i in range(size):
            out[u(first + i)] = band[u(i + 1)]
