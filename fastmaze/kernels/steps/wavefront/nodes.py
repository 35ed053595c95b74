"""From cells to nodes, and which nodes are joined."""

from fastmaze.kernels.steps.sample import EVEN_COLUMNS
from fastmaze.kernels.steps.wavefront.spreading import ACROSS, DOWN
from fastmaze.kernels.support.compiler import inline
from fastmaze.kernels.support.intrinsics import shift_down, u
from fastmaze.kernels.support.layout import (
    MARGIN,
    NEXT_COL,
    NEXT_ROW,
    Grid,
    Words,
    neighbours_in_row,
    road_position,
    row_and_col,
)

MAX_SIDE = 127  # of a grid of rooms
_GATHERED = 0x3333333333333333, 0x0F0F0F0F0F0F0F0F, 0x00FF00FF00FF00FF, 0xFFFF0000FFFF, 0xFFFFFFFF


@inline
def first_room(grid: Grid) -> int:
    """Return the top left room, if no road cell is diagonal to any room; or else -1."""
    even = odd = 0
    for row in range(MARGIN, MARGIN + grid.height, 2):
        at, last = row * grid.pitch, grid.pitch - 1
        even |= grid.road[u(at)] | grid.road[u(at + last)]
        odd |= grid.road[u(at + grid.pitch)] | grid.road[u(at + grid.pitch + last)]
    for row, between in ((1, even), (0, odd)):
        for col in (1, 0):
            if not between & (EVEN_COLUMNS ^ col - 1):
                return row * NEXT_ROW + col * NEXT_COL
    return -1


@inline
def _every_other(bits: int) -> int:
    bits &= EVEN_COLUMNS
    for doubling in range(5):
        bits = (bits | shift_down(bits, 1 << doubling)) & _GATHERED[doubling]
    return bits


@inline
def _joins(grid: Grid, row: int, origin: int, stride: int) -> tuple[int, int]:
    """Return the nodes of a row that are joined to the next across, and to the next down."""
    (top, left), road, pitch = row_and_col(origin), grid.road, grid.pitch
    first = (MARGIN + top + stride * row) * pitch
    if stride == 1:
        here = road[u(first)]
        return here & shift_down(here, 1), here & road[u(first + pitch)]
    across = down = 0
    for half in range(pitch):
        here, (_, right) = road[u(first + half)], neighbours_in_row(road, first + half)
        onwards = right & (shift_down(here, 2) | road[u(first + half + 1)] << 62)
        below = road[u(first + half + pitch)] & road[u(first + half + 2 * pitch)]
        across |= _every_other(shift_down(here & onwards, left)) << 32 * half
        down |= _every_other(shift_down(here & below, left)) << 32 * half
    return across, down


@inline
def fill_joins(grid: Grid, stack: Words, first: int, origin: int, stride: int, side: int) -> None:
    words = side * side // 64
    for i in range(ACROSS * words, (DOWN + 1) * words):
        stack[u(first + i)] = 0
    for row in range(grid.height + stride - 1 >> stride - 1):
        (across, down), at = _joins(grid, row, origin, stride), first + (row * side >> 6)
        stack[u(at + ACROSS * words)] |= across << (row * side & 63)
        stack[u(at + DOWN * words)] |= down << (row * side & 63)


@inline
def to_rooms(cell: int, origin: int, stride: int) -> int:
    """Return the step from a passage to one of its rooms, or 0 for a node."""
    return (cell ^ origin) & (stride - 1) * (NEXT_ROW + NEXT_COL)


@inline
def node_at(grid: Grid, cell: int, origin: int, stride: int, side: int) -> int:
    """Return the node of a cell that is at most a step outside the grid, or -1 if it is wall."""
    row, col = row_and_col(cell + NEXT_ROW)
    if road_position(grid.road, grid.height, grid.width, row - 1, col) < 0:
        return -1
    row, col = row_and_col(cell - origin)
    return (row >> stride - 1) * side + (col >> stride - 1)
