"""Four copies of a plane, so that a run in any direction reads consecutive rising bits.

After a header come the plane, the plane backwards, its transpose, and the transpose backwards. A
cell's positions in a copy and in that copy's reverse add up to a constant, the *mirror*.
"""

from numba.extending import register_jitable

from fastmaze.kernels.compiler import inline, kernel
from fastmaze.kernels.interrupts import POLL_MASK, poll
from fastmaze.kernels.intrinsics import choose, leading_zeros, reverse_bits, u
from fastmaze.kernels.layout import MARGIN, Words, pitch_of, plane_size
from fastmaze.kernels.pack import transpose

Frame = tuple[int, int, int]  # the position of cell (0, 0), the bits to a line, and the mirror

_HEADER = 64  # spare words for `transpose`; afterwards the first is the width


@register_jitable(_nrt=False)
def views_size(height: int, width: int) -> int:
    return _HEADER + 2 * (plane_size(height, width) + plane_size(width, height))


@inline
def road_shape(road: Words, pitch: int) -> tuple[int, int]:
    """Return the shape of a plane, leaving out any columns of wall in its rows' last words."""
    used = 0
    for word in range(pitch - 1, road.size, pitch):
        used |= road[u(word)]
    return road.size // pitch - 2 * MARGIN, 64 * pitch - leading_zeros(used)


@inline
def _mirror(plane: Words, out: Words) -> None:
    """Write `plane` and then its reverse."""
    for first in range(0, plane.size, POLL_MASK):
        if first:
            poll()
        for i in range(first, min(first + POLL_MASK, plane.size)):
            out[u(i)] = plane[u(i)]
            out[u(2 * plane.size - 1 - i)] = reverse_bits(plane[u(i)])


@kernel
def turn(road: Words, height: int, width: int, views: Words) -> None:
    """Fill `views`, which has `views_size` words."""
    size, margin = plane_size(width, height), MARGIN * pitch_of(height)
    columns = views[_HEADER + 2 * road.size :]
    for i in range(margin):
        columns[u(i)] = columns[u(size - 1 - i)] = 0
    transpose(road, height, width, views[:_HEADER], columns)
    _mirror(road, views[_HEADER:])
    _mirror(columns[:size], columns)
    views[0] = width


@inline
def frames(road: Words, pitch: int, views: Words) -> tuple[Frame, Frame]:
    """Return the frames of the copies whose lines are rows, and columns."""
    height = road.size // pitch - 2 * MARGIN
    rows, cols = 64 * _HEADER, 64 * (_HEADER + 2 * road.size)
    row_bits, col_bits = 64 * pitch, 64 * pitch_of(height)
    return (
        (rows + MARGIN * row_bits, row_bits, rows + cols - 1),
        (cols + MARGIN * col_bits, col_bits, 2 * cols + 128 * plane_size(views[0], height) - 1),
    )


@inline
def place(frame: Frame, line: int, along: int, backwards: int) -> int:
    """Return a cell's position in one of the copies."""
    origin, line_bits, mirror = frame
    position = origin + line * line_bits + along
    return choose(backwards != 0, mirror - position, position)
