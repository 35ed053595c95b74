"""`Terrain`: a raster of costs, with its own rules for moving over it."""

import numbers
from functools import cached_property, partial
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastmaze.grid import packing, stores
from fastmaze.grid.costs import (
    Floats,
    Moves,
    Surveyed,
    as_costs,
    as_flag,
    as_spacing,
    readable_dtype,
    surveyed,
)
from fastmaze.grid.frame import Frame
from fastmaze.grid.plane import Plane, Shape, bands, check_shape
from fastmaze.kernels.weighted.prices import ACROSS, BOTH, DOWN
from fastmaze.runtime import memory

WALLS = "a cell whose cost is NaN, inf, masked or nodata"
_MAX_COST = 1e270  # any route's total is then finite


def _half_lengths(spacing: Any, height: int) -> NDArray[np.float64]:
    """Return half of a cell's size across, down and aslant, for all rows or for each."""
    wanted = "one number, (down, across), or such a pair for each row"
    sizes = as_spacing(spacing, [(), (2,), (height, 2)], wanted)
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
    fits = limits.min <= float(nodata) <= float(limits.max) and nodata % 1 == 0
    return dtype.type(min(int(nodata), limits.max)) if fits else None  # type: ignore[call-overload]


def missing_in(values: NDArray[Any], nodata: Any) -> Any:
    """Return a mask of the cells that are masked or `nodata`, or False if none can be."""
    mask = np.ma.getmask(values)
    return mask if nodata is None else mask | (np.ma.getdata(values, subok=False) == nodata)


class BadCostError(ValueError):
    def __init__(self, cell: tuple[int, int], cost: Any) -> None:
        super().__init__(cell, cost)
        self.cell, self.cost = cell, cost

    def __str__(self) -> str:
        return (
            f"the cost of cell {self.cell} is {self.cost}, but a cost is from 0 to {_MAX_COST:g}; "
            "if that value marks missing cells, give it as nodata"
        )


def _refuse(plane: Plane, costs: NDArray[Any]) -> NoReturn:
    for band in bands(plane.shape):
        values = costs[band].astype(np.float64)
        if len(bad := np.argwhere(plane.rows(band) & ((values < 0) | (values > _MAX_COST)))):
            break
    row, col = band.start + int(bad[0, 0]), int(bad[0, 1])
    raise BadCostError((row, col), costs[row, col])


def _checked(values: NDArray[Any], nodata: Any) -> tuple[Plane, Floats]:
    """Return the road and the costs of a raster."""
    plane, dtype, own = Plane(values.shape), readable_dtype(values.dtype), np.asarray(values)
    is_kept = own.flags.c_contiguous and own.flags.aligned and not own.flags.writeable
    if not (is_kept := is_kept and own.dtype == dtype):
        own = memory.allocate(values.shape, dtype, "a copy of the costs")

    def fill(band: slice) -> None:
        if not is_kept:
            own[band] = values[band]
        if np.ndim(missing := missing_in(values[band], nodata)):
            plane.write(band.start, packing.road_bytes(~missing))
        else:
            plane.open_rows(band)

    plane.derived["walls"] = WALLS
    floats = surveyed(plane, own.reshape(-1), None, fill)
    if floats.least < 0 or floats.greatest > _MAX_COST:
        _refuse(plane, own)
    return plane, floats


class Terrain:
    """A cost for each unit of length. NaN, +inf, masked cells and `nodata` are wall.

    A move costs its length times the mean of its two cells. `spacing` is a cell's size: one number,
    (down, across), or such a pair for each row. An array in memory is copied, unless it is
    read-only. A large array of another kind, or a memory map, is read a block at a time.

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
        costs = stores.unmapped(costs if stores.is_store(costs) else as_costs(costs))
        as_costs(np.empty((0, 0), costs.dtype))
        check_shape(tuple(costs.shape))
        self.shape: Shape = int(costs.shape[0]), int(costs.shape[1])
        self.store, self.nodata, self.frame = costs, _own_nodata(nodata, costs.dtype), frame
        self.diagonal = as_flag(diagonal, "diagonal")
        self.cut_corners = as_flag(cut_corners, "cut_corners")
        self.half_lengths = _half_lengths(spacing, self.shape[0])
        self.is_held = not stores.is_large_store(costs)
        if self.is_held:
            self._held = _checked(stores.read(costs, np.s_[:, :]), self.nodata)
            self.store, self.nodata = _Walled(*self._held), None

    @cached_property
    def _held(self) -> tuple[Plane, Floats]:
        """A store, for the calls whose own results take more memory than it does."""
        return _checked(whole(self.store, self.nodata), None)

    @property
    def plane(self) -> Plane:
        return self._held[0]

    @cached_property
    def moves(self) -> Moves:
        costs = Surveyed(self._held[1], self.shape[1])
        return Moves(self.diagonal, costs, self.cut_corners, BOTH, 1, self.half_lengths.ravel())

    def refuse_other_rules(self, moves: Moves, costs: Any) -> None:
        if moves.diagonal or costs is not None:
            raise ValueError(
                "a Terrain holds its own rules, so leave out costs and diagonal; "
                "give them to Terrain() instead"
            )

    def spacing_of(self, first: int, end: int) -> NDArray[np.float64]:
        """Return the `spacing` for a terrain of some rows. Any may lie outside this one."""
        rows = np.arange(first, end) if len(self.half_lengths) > 1 else 0
        return 2 * self.half_lengths.take(rows, axis=0, mode="clip")[..., [DOWN, ACROSS]]

    def outermost_road(self, which: str) -> tuple[int, int]:
        """Return the "first" or the "last" road cell, reading no further than it."""
        for band in list(packing.store_bands(self.store))[:: 1 if which == "first" else -1]:
            values = stores.read(self.store, (band, slice(None)))
            road = (np.ma.getdata(values) < np.inf) & ~missing_in(values, self.nodata)
            if road.any():
                row, col = packing.pack(road).outermost_road(which)
                return band.start + row, col
        raise ValueError("it has no road")

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("a Terrain does not serve here; pass a grid with 0 for its walls")

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles hold what the constructor takes, so they outlive any layout."""
        rules: dict[str, Any] = {
            name: getattr(self, name) for name in ("diagonal", "cut_corners", "frame")
        }
        rebuild = partial(
            Terrain, nodata=self.nodata, spacing=self.spacing_of(0, self.shape[0]), **rules
        )
        return rebuild, (self.store[:, :] if self.is_held else self.store,)

    def __repr__(self) -> str:
        rules = f"diagonal={self.diagonal}, cut_corners={self.cut_corners}"
        return f"Terrain(shape={self.shape}, {rules})"


def float_dtype(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """Return the smaller of the floats that holds each cost as a search would read it."""
    return np.dtype(np.float32 if np.can_cast(dtype, np.float32) else np.float64)


def copy_walled(values: NDArray[Any], nodata: Any, out: NDArray[Any]) -> None:
    """Copy costs to floats, with NaN for the cells that are missing."""
    out[...] = values
    if np.ndim(missing := missing_in(values, nodata)):
        np.copyto(out, np.nan, where=missing)


def whole(store: Any, nodata: Any) -> NDArray[Any]:
    """Read a store a band at a time, into read-only floats with NaN for the missing cells."""
    check_shape(tuple(store.shape))
    values = memory.allocate(tuple(store.shape), float_dtype(store.dtype), "the raster")
    nodata = _own_nodata(nodata, store.dtype)
    for band in packing.store_bands(store):
        copy_walled(stores.read(store, (band, slice(None))), nodata, values[band])
    values.setflags(write=False)
    return values


class _Walled:
    """The costs that a terrain holds, as a store whose walls are masked."""

    def __init__(self, plane: Plane, floats: Floats) -> None:
        self._plane, self.array = plane, floats.flat.reshape(plane.shape)
        self.shape, self.dtype = plane.shape, floats.flat.dtype

    def __getitem__(self, area: stores.Area) -> NDArray[Any]:
        return np.ma.masked_array(self.array[area], ~self._plane.rows(area[0])[:, area[1]])
