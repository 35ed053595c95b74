"""`Terrain`: a raster of costs, with its own rules for moving over it."""

import numbers
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastmaze.grid.costs import (
    MAX_COST,
    Costs,
    Floats,
    Moves,
    as_costs,
    as_flag,
    readable_dtype,
    surveyed,
)
from fastmaze.grid.frame import Frame
from fastmaze.grid.plane import Plane, Shape, bands, check_shape
from fastmaze.kernels.weighted.prices import BOTH
from fastmaze.runtime import memory
from fastmaze.runtime.lazy import lazy

HELD_CELLS = 1 << 22  # a larger array that is not in memory is read a block at a time


def _half_lengths(spacing: Any, height: int) -> NDArray[np.float64]:
    """Return half of a cell's size across, down and aslant, for all rows or for each."""
    try:
        sizes = np.array(spacing, np.float64)
    except (TypeError, ValueError):
        raise TypeError(f"spacing must be one number, or (down, across), not {spacing!r}") from None
    if sizes.shape not in ((), (2,), (height, 2)):
        raise ValueError(
            "spacing must be one number, (down, across), or such a pair for each row, "
            f"not of shape {sizes.shape}"
        )
    if not ((sizes >= 1e-100) & (sizes <= 1e10)).all():
        raise ValueError(f"spacing must be positive and finite, from 1e-100 to 1e10, not {spacing}")
    down, across = (sizes * np.ones(2)).reshape(-1, 2).T
    return np.column_stack([across, down, np.hypot(down, across)]) / 2


def _own_nodata(nodata: Any, dtype: np.dtype[Any]) -> Any:
    """Return `nodata` as an array of this dtype would hold it, or None if it could not."""
    if nodata is None:
        return None
    if not isinstance(nodata, numbers.Real):
        raise TypeError(f"nodata must be one number or None, not {nodata!r}")
    if dtype.kind == "f":
        with np.errstate(over="ignore"):
            return dtype.type(nodata)
    limits = np.iinfo(dtype)
    fits = limits.min <= float(nodata) <= limits.max * 1.0 and nodata % 1 == 0
    return dtype.type(min(int(nodata), limits.max)) if fits else None  # type: ignore[call-overload]


class _OwnCosts(Costs):
    def __init__(self, floats: Floats, width: int) -> None:
        self.real, self.width = floats, width


class Terrain:
    """A cost for each unit of length. NaN, +inf, masked cells and `nodata` are wall.

    A move costs its length times the mean of its two cells. `spacing` is a cell's size: one number,
    (down, across), or such a pair for each row. An array in memory is copied, unless it is
    read-only. Anything else with a `shape` and a `dtype` is sliced when it is searched.

    >>> import fastmaze as fm
    >>> fm.shortest_path(Terrain([[1, 3, 0]], spacing=10), (0, 0), (0, 2)).cost
    35.0
    """

    start = goal = None

    def __init__(
        self,
        costs: Any,
        *,
        nodata: float | None = None,
        spacing: ArrayLike = 1,
        diagonal: bool = True,
        cut_corners: bool = False,
        frame: Frame | None = None,
    ) -> None:
        is_array = hasattr(costs, "shape") and isinstance(getattr(costs, "dtype", 0), np.dtype)
        self.costs: Any = costs if is_array else as_costs(costs)
        as_costs(np.empty((0, 0), self.costs.dtype))
        check_shape(self.costs.shape)
        self.shape: Shape = int(self.costs.shape[0]), int(self.costs.shape[1])
        self.nodata, self.frame = _own_nodata(nodata, self.costs.dtype), frame
        self.diagonal = as_flag(diagonal, "diagonal")
        self.cut_corners = as_flag(cut_corners, "cut_corners")
        self.half_lengths = _half_lengths(spacing, self.shape[0])
        is_in_memory = isinstance(self.costs, np.ndarray) and not isinstance(costs, np.memmap)
        self.is_held = is_in_memory or self.shape[0] * self.shape[1] <= HELD_CELLS
        if self.is_held:
            self._hold(np.asanyarray(self.costs[:, :]))

    def _hold(self, values: NDArray[Any]) -> None:
        self.plane, floats = checked(values, self.nodata, workers=None)
        self.costs, self._costs = floats.flat.reshape(self.shape), _OwnCosts(floats, self.shape[1])

    @lazy
    def moves(self) -> Moves:
        return Moves(
            self.diagonal, self._costs, self.cut_corners, BOTH, 1, self.half_lengths.ravel()
        )

    def moves_instead_of(self, moves: Moves, costs: Any) -> Moves:
        if moves.diagonal or costs is not None:
            raise ValueError(
                "a Terrain holds its own rules, so leave out costs and diagonal; "
                "give them to Terrain() instead"
            )
        return self.moves

    def __repr__(self) -> str:
        rules = f"diagonal={self.diagonal}, cut_corners={self.cut_corners}"
        return f"Terrain(shape={self.shape}, {rules})"


def checked(
    values: NDArray[Any], nodata: Any, corner: tuple[int, int] = (0, 0), workers: int | None = 1
) -> tuple[Plane, Floats]:
    """Return the road and the costs of a raster, or of the part of one that starts at `corner`."""
    mask: Any = np.ma.getmask(values)
    values = np.ma.getdata(values, subok=False)
    plane, dtype, own = Plane(values.shape), readable_dtype(values.dtype), values
    is_kept = not values.flags.writeable and values.flags.c_contiguous and values.flags.aligned
    if not (is_kept and values.dtype == dtype):
        own = memory.allocate(values.shape, dtype, "a copy of the costs")

    def fill(band: slice) -> None:
        if own is not values:
            own[band] = values[band]
        if nodata is None and mask is np.ma.nomask:
            plane.open_rows(band)
        else:
            road = np.ones(own[band].shape, bool) if nodata is None else values[band] != nodata
            road = road if mask is np.ma.nomask else road & ~mask[band]
            plane.write(band.start, road.ravel().view(np.uint8))

    floats = surveyed(plane, own.reshape(-1), workers, fill)
    if floats.least < 0 or floats.greatest > MAX_COST / 1e10:
        for band in bands(plane.shape):
            unfit = (own[band] < 0) | (own[band] > np.float64(MAX_COST / 1e10))
            for row, col in np.argwhere(plane.rows(band) & unfit)[:1].tolist():
                cost = own[band][row, col]
                raise ValueError(
                    f"the cost of cell {(corner[0] + band.start + row, corner[1] + col)} is "
                    f"{cost}, but a cost is from 0 to {MAX_COST / 1e10:g}; if that value marks "
                    f"missing cells, pass nodata={cost}"
                )
    return plane, floats
