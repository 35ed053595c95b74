"""Lines of sight between the centres of cells, and routes pulled straight along them."""

from fastmaze.kernels.support.compiler import kernel, subroutine
from fastmaze.kernels.support.interrupts import POLL_STEPS, poll_every
from fastmaze.kernels.support.intrinsics import u
from fastmaze.kernels.support.layout import Grid, Words, bit_at, position_of, row_and_col


@subroutine
def _sees(grid: Grid, cell: int, other: int) -> bool:
    """Say whether the line from one road cell to another touches no wall, not even at a corner."""
    (row, col), (last_row, last_col) = row_and_col(cell), row_and_col(other)
    road, rows, cols = grid.road, abs(last_row - row), abs(last_col - col)
    down, right = 64 * grid.pitch * (1 if last_row > row else -1), 1 if last_col > col else -1
    here, end = position_of(row, col, grid.pitch), position_of(last_row, last_col, grid.pitch)
    lead, steps = cols - rows, 0  # above 0 if the line leaves this cell by its side
    while here != end:
        if lead == 0 and not bit_at(road, here + right):
            return False
        here, lead = (here + right, lead - 2 * rows) if lead > 0 else (here + down, lead + 2 * cols)
        if not bit_at(road, here):
            return False
        steps += 1
        poll_every(POLL_STEPS, steps)
    return True


@kernel
def straighten(grid: Grid, cells: Words, kept: Words) -> int:
    """Keep some of a route's cells, and return how many; or minus the place of one out of sight.

    A leg is lengthened by doubling and then halving, so that a long one is not looked along once
    for each of its cells. Then any corner whose neighbours see each other is dropped.
    """
    kept[0], count, at = cells[0], 1, 0
    for i in range(1, cells.size):
        if not _sees(grid, cells[u(i - 1)], cells[u(i)]):
            return -i
        poll_every(POLL_STEPS >> 3, i)
    while at < cells.size - 1:
        corner, at, stride, grows = cells[u(at)], at + 1, 1, True
        while stride and at < cells.size - 1:
            further = min(at + stride, cells.size - 1)
            if _sees(grid, corner, cells[u(further)]):
                at = further
            else:
                grows = False
            stride = 2 * stride if grows else stride >> 1
        while count > 1 and _sees(grid, kept[u(count - 2)], cells[u(at)]):
            count -= 1
        kept[u(count)] = cells[u(at)]
        count += kept[u(count)] != kept[u(count - 1)]
        poll_every(POLL_STEPS >> 5, count)
    return count
