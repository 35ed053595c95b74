"""New planes from old ones, and the closest road."""

import math
import numbers
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastmaze.grid import packing
from fastmaze.grid.costs import as_flag
from fastmaze.grid.ends import Cell, as_mask, cell_inside, cells_inside
from fastmaze.grid.plane import Plane
from fastmaze.kernels.around import clearance, closest
from fastmaze.kernels.support.compiler import fixed_types
from fastmaze.kernels.support.layout import MARGIN, position_of

_BAND_WORDS = 1 << 10  # two bands stay in the first cache

_closest = fixed_types(closest.closest)


def with_cells(plane: Plane, cells: Any, road: Any) -> Plane:
    """`road` is one flag, or one for each cell."""
    changed = plane.copy()
    if np.ndim(road) == 0 and (mask := as_mask(cells, plane.shape, "cells")) is not None:
        words = packing.pack(mask).words
        changed.words[:] = plane.words | words if as_flag(road, "road") else plane.words & ~words
        return changed
    rows, cols = cells_inside(cells, plane.shape, "cell").T
    flags = np.asarray(road if np.ndim(road) else as_flag(road, "road"))
    if flags.shape not in ((), rows.shape) or not ((flags == 0) | (flags == 1)).all():
        raise ValueError(
            f"road must be True or False, or one of those for each of {len(rows)} cells"
        )
    positions = position_of(rows, cols, plane.grid.pitch)
    words, bits = positions >> 6, 1 << (positions & 63)
    np.bitwise_or.at(changed.words, words, bits)
    np.bitwise_and.at(changed.words, words, ~np.where(flags, 0, bits))
    return changed


def checked_radius(radius: Any) -> float:
    if not isinstance(radius, numbers.Real):
        raise TypeError(f"radius must be a number, not {radius!r}")
    if not float(radius) >= 0:
        raise ValueError(f"radius must be 0 or more, not {radius}")
    return float(radius)


def with_clearance(plane: Plane, radius: Any) -> Plane:
    radius, cleared, (road, pitch, height, _) = (
        checked_radius(radius),
        Plane(plane.shape),
        plane.grid,
    )
    if 2 * radius > min(plane.shape) + 1:
        return cleared
    square = round(radius * radius)  # the greatest that is within the radius, once corrected
    square -= math.sqrt(square) > radius
    reaches = [math.isqrt(square - gap * gap) for gap in range(math.isqrt(square) + 1)]
    words = (MARGIN + reaches[0]) * pitch, (MARGIN + height - reaches[0]) * pitch
    spare = np.empty(2 * (max(1, _BAND_WORDS // pitch) * pitch + 2), np.int64)
    clearance.erode(road, pitch, words, np.array(reaches, np.int64), spare, cleared.words)
    return cleared


def rim_of(mask: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Return the cells of a mask that have a neighbour outside it, by a side or by a corner."""
    plane = packing.pack(mask, workers=None)
    rim = plane.words & ~with_clearance(plane, math.sqrt(2)).words
    words = np.flatnonzero(rim)
    bits = np.flatnonzero(np.unpackbits(rim[words].view(np.uint8), bitorder="little").view(bool))
    rows, cols = np.divmod(64 * words[bits >> 6] + (bits & 63), 64 * plane.grid.pitch)
    return np.column_stack([rows - MARGIN, cols])


def nearest_road(plane: Plane, cell: Any) -> Cell:
    """Of equally near cells, return the first in raster order."""
    cell, ties = cell_inside(cell, plane.shape, "cell"), np.empty(closest.MOST_TIES, np.int64)
    _, count = _closest(plane.grid, *cell, ties)
    if not count:
        raise ValueError("the maze has no road")
    row, col = divmod(int(ties[:count].min()), 64 * plane.grid.pitch)
    return row - MARGIN, col
