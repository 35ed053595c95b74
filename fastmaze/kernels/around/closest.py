"""The cells of a plane that are closest to a cell in a straight line."""

from fastmaze.kernels.support.compiler import inline, kernel
from fastmaze.kernels.support.interrupts import POLL_STEPS, poll_between
from fastmaze.kernels.support.intrinsics import leading_zeros, shift_down, trailing_zeros, u
from fastmaze.kernels.support.layout import MARGIN, Grid, Words, position_of

MOST_TIES = 64
FAR = (1 << 63) - 1


@inline
def _gap(cells: Words, first: int, pitch: int, col: int, down: int, way: int, best: int) -> int:
    """Return the columns from `col` to the next cell one way along a row, or -1 if too far."""
    word, gap = col >> 6, 0
    bits = cells[u(first + word)]
    bits = shift_down(bits, col) if way > 0 else bits << 63 - (col & 63)
    passed = 64 - (col & 63) if way > 0 else (col & 63) + 1
    while not bits:
        word, gap, passed = word + way, gap + passed, 64
        if not 0 <= word < pitch or gap * gap > best - down * down:
            return -1
        bits = cells[u(first + word)]
    return gap + (trailing_zeros(bits) if way > 0 else leading_zeros(bits))


@kernel
def closest(grid: Grid, row: int, col: int, ties: Words) -> tuple[int, int]:
    """Return the least squared distance, or FAR, and how many positions at it are now in `ties`."""
    cells, pitch, height, _ = grid
    best, count = FAR, 0
    for down in range(max(row, height - 1 - row) + 1):
        if down * down > best:
            break
        for line in range(row - down, row + down + 1, max(1, 2 * down)):
            for way in (-1, 1):
                gap = -1
                if 0 <= line < height:
                    gap = _gap(cells, (line + MARGIN) * pitch, pitch, col, down, way, best)
                if gap < 0 or (gap == 0 and way > 0) or gap * gap + down * down > best:
                    continue
                if gap * gap + down * down < best:
                    best, count = gap * gap + down * down, 0
                if count < ties.size:
                    ties[u(count)], count = position_of(line, col + way * gap, pitch), count + 1
        poll_between(POLL_STEPS, down * pitch, (down + 1) * pitch)
    return best, count
