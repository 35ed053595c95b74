"""Check an array of costs, and learn from it what chooses a search."""

from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from fastmaze import grids, memory
from fastmaze.kernels.survey import survey
from fastmaze.maze import Maze

MAX_COST = 1e288  # any route's total is then finite
_BAND_CELLS = 1 << 15  # a band turned into floats is still in cache when it is read


class Costs(NamedTuple):
    """Costs that are good on every road cell. The figures leave walls out."""

    given: NDArray[Any]
    as_bytes: NDArray[np.uint8] | None  # flat, if they are all whole numbers below 256
    least: float
    greatest: float
    typical: float  # about the geometric mean

    def as_floats(self) -> NDArray[np.float64]:
        return _floats(self.given)


def _floats(values: NDArray[Any]) -> NDArray[np.float64]:
    """Return flat float64, without a copy if it can, and read-only so that kernels see one type."""
    if not (values.dtype == np.float64 and values.flags.c_contiguous and values.flags.aligned):
        floats = memory.allocate(values.shape, np.float64, "the costs as float64")
        with np.errstate(all="ignore"):
            floats[...] = values
        values = floats
    flat = values.reshape(-1)
    flat.setflags(write=False)
    return flat


def _refuse(maze: Maze, costs: NDArray[Any], band: slice) -> NoReturn:
    values = _floats(costs[band])
    bad = maze._rows(band).ravel() & ~((values > 0) & (values <= MAX_COST))
    row, col = divmod(band.start * maze.shape[1] + int(bad.argmax()), maze.shape[1])
    cost = costs[row, col]
    rule = f"at most {MAX_COST}" if 1 < cost < np.inf else "positive and finite"
    raise ValueError(
        f"the cost of cell {(row, col)} is {cost}, but on road a cost must be {rule}; to keep "
        "routes out of a cell, make it a wall in the maze"
    )


def check_costs(maze: Maze, costs: Any) -> Costs:
    """Read `costs` once, a band at a time."""
    if isinstance(costs, str) or hasattr(costs, "__fspath__"):
        raise TypeError(f"costs must be an array of the maze's shape, not the name {costs!r}")
    costs = grids.as_numbers(costs, "array of costs")
    if costs.shape != maze.shape:
        raise ValueError(f"costs must have the maze's shape, {maze.shape}, not {costs.shape}")
    if costs.dtype.kind == "b":
        raise ValueError("costs must be integers or floats, not bool")
    width = maze.shape[1]
    as_bytes = memory.allocate(costs.size, np.uint8, "the costs")
    least, greatest, exponents, count, has_fractions = np.inf, 0.0, 0, 0, False
    for band in grids.bands(maze.shape, _BAND_CELLS):
        low, high, exponent_sum, cells, fractions = survey(
            maze._plane, width, band.start, _floats(costs[band]), as_bytes[band.start * width :]
        )
        if cells:
            if not (low > 0 and high <= MAX_COST):
                _refuse(maze, costs, band)
            least, greatest = min(least, low), max(greatest, high)
            exponents, count = exponents + exponent_sum, count + cells
            has_fractions |= fractions
    typical = min(max(least, 2 ** (exponents / max(count, 1) + 0.5)), greatest)
    is_bytes = greatest < 256 and not has_fractions
    return Costs(costs, as_bytes if is_bytes else None, least, greatest, typical)
