"""`Moves`: which moves are allowed and what they cost, checked and in a form that kernels read."""

from collections.abc import Callable
from functools import cached_property
from statistics import geometric_mean
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from fastmaze.grid import packing
from fastmaze.grid.plane import Plane, bands
from fastmaze.kernels.support.compiler import fixed_types
from fastmaze.kernels.support.layout import Words, layer_rows
from fastmaze.kernels.weighted.lanes import KINDS
from fastmaze.kernels.weighted.prices import ENTERED
from fastmaze.kernels.weighted.survey import narrow, survey, survey_at_once, survey_each
from fastmaze.runtime import memory
from fastmaze.runtime.threads import map_in_threads

MAX_COST = 1e288  # any route's total is then finite
READ_IN_PLACE = tuple(map(np.dtype, ("u1", "i4", "i8", "f4", "f8")))  # each compiles `narrow` anew
_SURVEYED_CELLS = 1 << 19  # at a time: more take longer than starting a thread
_SPACINGS = 1e-12, 1e9
_FLAGS = int, np.integer, np.bool_
_survey, _survey_at_once = fixed_types(survey), fixed_types(survey_at_once)


class Floats(NamedTuple):
    """The costs of road cells lie from `least` to `greatest`. Those of walls are ignored."""

    flat: NDArray[Any]  # of one of the KINDS
    least: float
    greatest: float
    typical: float  # about the geometric mean


def as_costs(costs: ArrayLike) -> NDArray[Any]:
    """View `costs` as an array of integers or floats, of any shape."""
    if isinstance(costs, str) or hasattr(costs, "__fspath__"):
        raise TypeError(f"costs must be an array of the maze's shape, not the name {costs!r}")
    costs = packing.as_numbers(costs, "array of costs")
    if costs.dtype.kind == "b":
        raise ValueError("costs must be integers or floats, not bool")
    return costs


def flatten(values: NDArray[Any], dtype: DTypeLike, *, copy: bool = False) -> NDArray[Any]:
    """Copy `values` only if it must. The result is read-only, so that kernels see one type."""
    if copy or not (values.dtype == dtype and values.flags.c_contiguous and values.flags.aligned):
        own = memory.allocate(values.shape, dtype, "a copy of the costs")
        with np.errstate(all="ignore"):
            own[...] = values
        values = own
    flat = values.reshape(-1)
    flat.setflags(write=False)
    return flat


def _as_bytes(plane: Plane, costs: NDArray[Any]) -> NDArray[np.uint8] | None:
    """Return flat bytes if every cost is a whole number from 1 to 255."""
    width, dtype = plane.shape[1], costs.dtype if costs.dtype in READ_IN_PLACE else np.float64
    out = memory.allocate(costs.size + 64, np.uint8, "a copy of the costs")
    for band in bands(plane.shape):
        values = flatten(costs[band], dtype)
        if not narrow(plane.words, width, band.start, values, out[band.start * width :]):
            return None
    return out[: costs.size]


def _is_fit(least: Any, greatest: Any) -> Any:
    return (least > 0) & (greatest <= MAX_COST)


def _refuse(plane: Plane, costs: NDArray[Any]) -> NoReturn:
    for band in bands(plane.shape):
        values = flatten(costs[band], np.float64)
        if (bad := plane.rows(band).ravel() & ~_is_fit(values, values)).any():
            break
    row, col = divmod(band.start * plane.shape[1] + int(bad.argmax()), plane.shape[1])
    cost, cell = costs[row, col], (row, col)
    if rows := layer_rows(plane.grid):
        cell = (row // rows - 1, row % rows, col)  # type: ignore[assignment]
    rule = f"at most {MAX_COST}" if 1 < cost < np.inf else "positive and finite"
    raise ValueError(
        f"the cost of cell {cell} is {cost}, but on road a cost must be {rule}; to keep "
        "routes out of a cell, make it a wall in the maze"
    )


def readable_dtype(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return dtype if dtype in KINDS else KINDS[0]


def surveyed(
    plane: Plane,
    flat: NDArray[Any],
    workers: int | None,
    fill: Callable[[slice], None] | None = None,
) -> Floats:
    """Go over the costs in bands. With a `fill` to come first, wall up those not finite."""
    raw, kind = flat.view(np.uint8), KINDS.index(flat.dtype)
    raw.setflags(write=False)

    def look_at(band: slice) -> tuple[float, float, float]:
        if fill:
            fill(band)
        return _survey(plane.words, plane.shape[1], (band.start, band.stop), raw, kind, bool(fill))

    if flat.size <= _SURVEYED_CELLS:
        return Floats(raw.view(flat.dtype), *look_at(slice(0, plane.shape[0])))
    parts = map_in_threads(look_at, list(bands(plane.shape, _SURVEYED_CELLS)), workers)
    lows, highs, means = zip(*parts, strict=True)
    usual = [mean for high, mean in zip(highs, means, strict=True) if 0 < high < np.inf]
    return Floats(raw.view(flat.dtype), min(lows), max(highs), geometric_mean(usual or [1]))


class Surveyed:
    """Costs that are checked already."""

    def __init__(self, real: Floats, width: int) -> None:
        self.real, self.width = real, width

    @cached_property
    def doubles(self) -> NDArray[np.float64]:
        return flatten(self.real.flat, np.float64)


class Costs(Surveyed):
    """A cost for each cell of a plane. Each form is made, and checked, when it is first wanted."""

    def __init__(self, plane: Plane, costs: ArrayLike, written: Any, workers: int | None) -> None:
        self._plane, self._values, self._written = plane, as_costs(costs), written
        self.width, self._workers = plane.shape[1], workers
        if self._values.shape != plane.shape:
            raise ValueError(
                f"costs must have the maze's shape, {plane.shape}, not {self._values.shape}"
            )

    @cached_property
    def whole(self) -> NDArray[np.uint8] | None:
        return _as_bytes(self._plane, self._values)

    @property
    def is_whole(self) -> bool:
        return self.whole is not None

    @cached_property
    def real(self) -> Floats:  # type: ignore[override]
        flat = flatten(self._values, readable_dtype(self._values.dtype))
        if isinstance(self._written, np.ndarray) and memory.may_overlap(self._written, flat):
            flat = flatten(flat, flat.dtype, copy=True)
        floats = surveyed(self._plane, flat, self._workers)
        if not _is_fit(floats.least, floats.greatest):
            _refuse(self._plane, self._values)
        return floats


class CostStack(NamedTuple):
    """Stands for `Costs`, of a tiny grid; or of a stack of planes, with an array for each fact."""

    real: Floats
    doubles: NDArray[np.float64]
    whole: NDArray[np.uint8]
    is_whole: Any
    width: int

    @property
    def is_fit(self) -> Any:
        return _is_fit(self.real.least, self.real.greatest)


def costs_of_stack(planes: Words, costs: NDArray[Any]) -> CostStack:
    (count, _, width), flat = costs.shape, flatten(costs, np.float64)
    whole, found = np.empty(flat.size + 64, np.uint8), np.empty((4, count))
    survey_each(planes, width, flat, whole, found)
    return CostStack(Floats(flat, *found[:3]), flat, whole[: flat.size], found[3] != 0, width)


def costs_of_tiny(values: bytes, room: Words, costs: NDArray[Any]) -> CostStack:
    flat, whole = flatten(costs, np.float64), np.empty(costs.size + 64, np.uint8)
    found, is_whole = _survey_at_once(values, width := costs.shape[1], room, flat, whole)
    return CostStack(Floats(flat, *found), flat, whole, is_whole, width)


class Moves(NamedTuple):
    """The last four are as in `prices.Rules`. Without `lengths`, a cell is 1 by 1."""

    diagonal: bool
    costs: Any = None  # `Surveyed`, or a `CostStack`
    cuts_corners: bool = False
    pays: int = ENTERED
    lift: int = 1
    lengths: Any = None


STRAIGHT_MOVES, DIAGONAL_MOVES = Moves(False), Moves(True)


def as_flag(value: Any, name: str) -> bool:
    if not isinstance(value, _FLAGS) or value not in (0, 1):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def as_spacing(spacing: Any, shapes: list[tuple[int, ...]], wanted: str) -> NDArray[np.float64]:
    try:
        sizes = np.array(spacing, np.float64)
    except TypeError, ValueError:
        raise TypeError(f"spacing must be {wanted}, not {spacing!r}") from None
    if sizes.shape not in shapes:
        raise ValueError(f"spacing must be {wanted}, not of shape {sizes.shape}")
    least, most = _SPACINGS
    if not ((sizes >= least) & (sizes <= most)).all():
        raise ValueError(f"spacing must be positive, from {least:g} to {most:g}, not {spacing}")
    return sizes


def plain_moves(diagonal: Any) -> Moves:
    """Check `diagonal`, and return the moves that cost their length."""
    return DIAGONAL_MOVES if as_flag(diagonal, "diagonal") else STRAIGHT_MOVES
