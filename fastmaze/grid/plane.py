"""`Plane`: the packed grid, which every layer above may read."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastmaze.kernels.support.layout import MARGIN, Grid, Words, pitch_of, plane_size
from fastmaze.kernels.support.pack import open_rows, pack_rows, transpose
from fastmaze.runtime import memory

Shape = tuple[int, int]

MAX_SIDE = 2**31 - 1
BAND_CELLS = 1 << 17  # a band of float64 stays in cache between its check and its comparison


def check_shape(shape: tuple[int, ...]) -> None:
    if len(shape) != 2:
        cure = "; to search in three dimensions, make it a Volume" if len(shape) == 3 else ""
        raise ValueError(
            f"a maze must be a 2-D grid of rows and columns, not of shape {shape}{cure}"
        )
    if min(shape) < 1:
        raise ValueError(f"the maze is empty: its shape is {shape}, and it needs at least one cell")
    if max(shape) > MAX_SIDE:
        raise ValueError(f"a maze of shape {shape} is too long: a side is at most {MAX_SIDE:,}")


def bands(shape: Shape, cells: int = BAND_CELLS) -> Iterator[slice]:
    """Split the rows into slices of about `cells` cells."""
    step = max(1, cells // shape[1])
    return (slice(top, min(top + step, shape[0])) for top in range(0, shape[0], step))


class Plane:
    """A bit a cell, laid out as `kernels.support.layout` says. It starts as all wall.

    Whoever fills one leaves its padding as wall, and stops writing once a `Maze` has it.
    """

    __slots__ = ("derived", "grid", "shape", "words")

    def __init__(self, shape: Shape, words: Words | None = None) -> None:
        height, width = self.shape = shape
        if words is None:
            words = memory.allocate(plane_size(height, width), np.int64, "the maze", zeroed=True)
        self.words = words
        self.grid = Grid._make((words, pitch_of(width), height, width))
        self.derived: dict[str, Any] = {}  # what is worked out once and kept

    @property
    def packed_rows(self) -> NDArray[np.uint8]:
        """A view of one row of bytes for each row, in `np.packbits`' little bit order."""
        rows = self.words.reshape(-1, self.grid.pitch)[MARGIN:-MARGIN].view(np.uint8)
        return rows[:, : (self.shape[1] + 7) // 8]

    def rows(self, band: slice) -> NDArray[np.bool_]:
        """Unpack some rows, true on road."""
        packed = self.packed_rows[band]
        return np.unpackbits(packed, axis=1, count=self.shape[1], bitorder="little").view(np.bool_)

    def is_road(self, cell: tuple[int, int]) -> bool:
        return bool(self.packed_rows[cell[0], cell[1] >> 3] >> (cell[1] & 7) & 1)

    def outermost_road(self, which: str) -> tuple[int, int]:
        """Return the "first" or the "last" road cell in raster order."""
        rows = np.flatnonzero(self.packed_rows.any(axis=1))
        if not len(rows):
            raise ValueError("it has no road")
        place = 0 if which == "first" else -1
        row = int(rows[place])
        return row, int(np.flatnonzero(self.rows(slice(row, row + 1)))[place])

    def write(self, first_row: int, road: NDArray[np.uint8]) -> None:
        """Pack whole rows of flat bytes, nonzero for road."""
        pack_rows(road, *self.shape, first_row, self.words)

    def open_rows(self, band: slice) -> None:
        open_rows(self.words, self.shape[1], *band.indices(self.shape[0])[:2])

    def copy(self) -> Plane:
        memory.require(self.words.nbytes, "a copy of the maze")
        return Plane(self.shape, self.words.copy())

    def transposed(self) -> Plane:
        turned = Plane(self.shape[::-1])
        transpose(self.words, *self.shape, turned.words)
        return turned
