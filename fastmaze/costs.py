"""Check an array of costs, and put it in a form that kernels read. Walls' costs are ignored."""

from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fastmaze import grids, memory
from fastmaze.kernels.survey import narrow, survey
from fastmaze.maze import Maze

MAX_COST = 1e288  # any route's total is then finite
READ_IN_PLACE = tuple(map(np.dtype, ("u1", "i4", "i8", "f4", "f8")))  # each compiles `narrow` anew


class Floats(NamedTuple):
    flat: NDArray[np.float64]
    least: float
    greatest: float
    typical: float  # about the geometric mean


def as_costs(costs: Any) -> NDArray[Any]:
    """View `costs` as an array of integers or floats, of any shape."""
    if isinstance(costs, str) or hasattr(costs, "__fspath__"):
        raise TypeError(f"costs must be an array of the maze's shape, not the name {costs!r}")
    costs = grids.as_numbers(costs, "array of costs")
    if costs.dtype.kind == "b":
        raise ValueError("costs must be integers or floats, not bool")
    return costs


def _flat(values: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    """Copy `values` only if it must. The result is read-only, so that kernels see one type."""
    if not (values.dtype == dtype and values.flags.c_contiguous and values.flags.aligned):
        copy = memory.allocate(values.shape, dtype, "a copy of the costs")
        with np.errstate(all="ignore"):
            copy[...] = values
        values = copy
    flat = values.reshape(-1)
    flat.setflags(write=False)
    return flat


def as_bytes(maze: Maze, costs: NDArray[Any]) -> NDArray[np.uint8] | None:
    """Return flat bytes if every cost is a whole number from 1 to 255."""
    width, dtype = maze.shape[1], costs.dtype if costs.dtype in READ_IN_PLACE else np.float64
    out = memory.allocate(costs.size + 64, np.uint8, "a copy of the costs")
    for band in grids.bands(maze.shape):
        values = _flat(costs[band], dtype)
        if not narrow(maze._plane, width, band.start, values, out[band.start * width :]):
            return None
    return out[: costs.size]


def _refuse(maze: Maze, costs: NDArray[Any], band: slice) -> NoReturn:
    values = _flat(costs[band], np.float64)
    bad = maze._rows(band).ravel() & ~((values > 0) & (values <= MAX_COST))
    row, col = divmod(band.start * maze.shape[1] + int(bad.argmax()), maze.shape[1])
    cost = costs[row, col]
    rule = f"at most {MAX_COST}" if 1 < cost < np.inf else "positive and finite"
    raise ValueError(
        f"the cost of cell {(row, col)} is {cost}, but on road a cost must be {rule}; to keep "
        "routes out of a cell, make it a wall in the maze"
    )


def as_floats(maze: Maze, costs: NDArray[Any]) -> Floats:
    """Return the costs as float64, or raise for the first that is bad."""
    flat, width = _flat(costs, np.float64), maze.shape[1]
    least, greatest, exponents, count = MAX_COST, 0.0, 0, 0
    for band in grids.bands(maze.shape):
        values = flat[band.start * width : band.stop * width]
        low, high, exponent_sum, cells = survey(maze._plane, width, band.start, values)
        if cells:
            if not (low > 0 and high <= MAX_COST):
                _refuse(maze, costs, band)
            least, greatest = min(least, low), max(greatest, high)
            exponents, count = exponents + exponent_sum, count + cells
    typical = min(max(least, 2 ** (exponents / max(count, 1) + 0.5)), greatest)
    return Floats(flat, least, greatest, typical)
