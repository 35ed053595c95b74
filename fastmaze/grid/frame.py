"""`Frame`: where the cells of a map lie in the world."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastmaze.grid.plane import Shape

DIGITS = 9  # of a cell, that count: 0.3 / 0.05 is meant to be 6, whatever the rounding


@dataclass(frozen=True)
class Frame:
    """Turns points of a map into cells, and back.

    With `transform` as (a, b, c, d, e, f), the top left corner of a cell lies at
    x = a col + b row + c and y = d col + e row + f. `crs` is WKT, for a map that has one.

    >>> frame = Frame((2, 4), (0.5, 0, 10, 0, -0.5, 21))
    >>> frame.cell(11.3, 20.1), frame.xy((1, 2)).tolist()
    ((1, 2), [11.25, 20.25])
    """

    shape: Shape
    transform: tuple[float, float, float, float, float, float]
    crs: str | None = None
    counts_up: bool = False  # a point on the edge between two rows is in the upper, as in ROS

    @property
    def spacing(self) -> tuple[float, float]:
        """A cell's size down and across."""
        a, b, _, d, e, _ = self.transform
        return math.hypot(b, e), math.hypot(a, d)

    @property
    def resolution(self) -> float | tuple[float, float]:
        """A cell's side, or its `spacing` if it is not square."""
        down, across = self.spacing
        return across if math.isclose(down, across) else (down, across)

    def cell(self, x: float, y: float) -> tuple[int, int]:
        """Return the cell that holds a point, which must be on the map."""
        a, b, c, d, e, f = self.transform
        east, north, area = float(x) - c, float(y) - f, a * e - b * d
        row = round((a * north - d * east) / area, DIGITS)
        col = round((e * east - b * north) / area, DIGITS)
        if math.isfinite(row + col):
            row, col = math.ceil(row) - 1 if self.counts_up else math.floor(row), math.floor(col)
            if 0 <= row < self.shape[0] and 0 <= col < self.shape[1]:
                return row, col
        corners = self.xy(np.multiply([(0, 0), (0, 1), (1, 0), (1, 1)], self.shape) - 0.5)
        (left, low), (right, high) = corners.min(axis=0), corners.max(axis=0)
        raise ValueError(
            f"the point ({x}, {y}) is outside the map, which lies within x from {left:.10g} to "
            f"{right:.10g} and y from {low:.10g} to {high:.10g}"
        )

    def xy(self, cells: ArrayLike | Any) -> NDArray[np.float64]:
        """Return the (x, y) of the centre of one cell, or of each of many."""
        centres = np.asarray(cells, np.float64) + 0.5
        if centres.shape[-1:] != (2,):
            raise ValueError(f"cells must be (row, col) pairs, not of shape {centres.shape}")
        a, b, c, d, e, f = self.transform
        rows, cols = centres[..., 0], centres[..., 1]
        return np.stack([a * cols + b * rows + c, d * cols + e * rows + f], axis=-1)
