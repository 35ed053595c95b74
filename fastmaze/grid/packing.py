"""Check any array-like grid and turn it into a bit plane, a band at a time."""

import contextlib
import math
import numbers
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastmaze.grid import stores
from fastmaze.grid.plane import BAND_CELLS, Plane, Shape, bands, check_shape
from fastmaze.runtime.threads import map_in_threads

_BYTE_BAND_CELLS = 1 << 22  # bytes are read in place; bands let Ctrl-C and other threads in
_STORE_BAND_CELLS = 1 << 22, 1 << 27  # the usual, and the most that whole chunks are worth
_THREADED_BYTES = 1 << 23  # fewer are packed before a thread could start


def as_numbers(grid: Any, name: str = "maze") -> NDArray[Any]:
    """View `grid` as an array of bool, integers or floats, of any shape."""
    if type(grid) is not np.ndarray:
        if isinstance(grid, np.ndarray) and np.any(getattr(grid, "mask", False)):
            raise ValueError(f"the {name} has masked cells: give them a value with .filled(0)")
        try:
            grid = _from_lists(grid) if type(grid) is list else np.asarray(grid)
        except ValueError as error:
            raise ValueError(f"the {name} is ragged: {_uneven_row(grid) or error}") from None
    if grid.dtype.kind not in "biuf":
        cure = "; to read a file, use fastmaze.load" if grid.ndim == 0 else ""
        raise ValueError(
            f"the {name} must be a 2-D grid of numbers, not of {grid.dtype.name}{cure}"
        )
    return grid


def _from_lists(rows: list[Any]) -> NDArray[Any]:
    """Rows of small integers, the usual case, become bytes several times faster than an array."""
    if set(map(type, rows)) == {list} and len(set(map(len, rows))) == 1:
        with contextlib.suppress(TypeError, ValueError):
            cells = bytearray().join(map(bytearray, rows))
            return np.frombuffer(cells, np.uint8).reshape(len(rows), -1)
    return np.asarray(rows)


def _uneven_row(rows: Any) -> str | None:
    lengths = [len(row) if hasattr(row, "__len__") else 1 for row in rows]
    for index, length in enumerate(lengths):
        if length != lengths[0]:
            return f"row {index} has length {length} and row 0 has {lengths[0]}; make them equal"
    return None


class BadCellError(ValueError):
    """A cell that could mean wall or road."""

    def __init__(self, index: tuple[int, ...], value: Any) -> None:
        super().__init__(index, value)
        self.index, self.value = index, value

    def __str__(self) -> str:
        wall = self.value if np.isfinite(self.value) else f"float('{self.value}')"
        kind = "Volume" if len(self.index) == 3 else "Maze"
        return (
            f"cell {self.index} is {self.value}, but 0 is wall and road is positive and "
            f"finite; if {self.value} marks walls, use {kind}(grid, wall={wall})"
        )


def road_bytes(values: NDArray[Any], wall: float = 0) -> NDArray[np.uint8]:
    """Return `values` as flat bytes in C order, nonzero for road."""
    kind = values.dtype.kind
    if wall != wall:
        road = values == values
    elif wall != 0:
        if kind == "f" and np.isnan(values.min()):
            _refuse(values, np.isnan(values))
        road = values != wall
    elif kind in "bu" and values.itemsize == 1:
        road = values
    else:
        if kind != "u" and not (values.min() >= 0 and (kind == "i" or values.max() < np.inf)):
            _refuse(values, ~np.isfinite(values) | (values < 0))
        road = values.astype(np.bool_)
    return road.ravel().view(np.uint8)


def _refuse(values: NDArray[Any], bad: NDArray[np.bool_]) -> None:
    index = tuple(map(int, np.unravel_index(bad.argmax(), bad.shape)))
    raise BadCellError(index, values[index].item())


def check_wall(wall: Any) -> None:
    if type(wall) is not int and not isinstance(wall, numbers.Real | np.bool_):
        raise TypeError(f"wall must be one number, not {wall!r}")


def watching_for(wall: float, bands: Iterable[NDArray[Any]]) -> Iterator[NDArray[Any]]:
    """Pass bands on, and at the end refuse a `wall` that missed its cells by being rounded."""
    near, tolerance = None, 0.0
    if wall and abs(wall) < np.inf:
        digits = len(np.format_float_scientific(float(wall)).partition("e")[0].strip("-")) - 1
        is_exact = digits < 2 or (wall == int(wall) and abs(wall) < 1e6)  # as 0.5 and -9999 are
        tolerance = 10.0 ** (np.floor(np.log10(abs(float(wall)))) + 1 - (7 if is_exact else digits))
    for band in bands:
        if tolerance and (band == wall).any():
            near, tolerance = None, 0.0
        elif tolerance and near is None:
            close = band[
                (band > np.float64(wall) - tolerance) & (band < np.float64(wall) + tolerance)
            ]
            near = close[0].item() if len(close) else None
        yield band
    if near is not None:
        raise ValueError(f"no cell equals the wall, {wall}, but some are {near}; give that in full")


def store_bands(store: Any) -> Iterator[slice]:
    """Split a store's first axis into bands of whole chunks, so that none is decoded twice."""
    (usual, most), row = _STORE_BAND_CELLS, math.prod(store.shape[1:])
    chunk = stores.chunk_shape(store)[0] * row
    return bands((store.shape[0], row), min(chunk * max(1, usual // chunk), most))


def pack_bands(shape: Shape, parts: Iterable[NDArray[Any]], wall: float) -> Plane:
    """Pack consecutive bands of rows, holding one at a time."""
    plane, top = Plane(shape), 0
    for band in watching_for(wall, parts):
        if band.shape[1] != shape[1] or top + len(band) > shape[0]:
            raise ValueError(f"its cells do not fit its shape, {shape}")
        _write(plane, top, band, wall)
        top += len(band)
    return plane


def _write(plane: Plane, top: int, band: NDArray[Any], wall: float) -> None:
    try:
        plane.write(top, road_bytes(band, wall))
    except BadCellError as error:
        row, col = error.index
        raise BadCellError((top + row, col), error.value) from None


def pack(cells: Any, wall: float = 0, workers: int | None = 1) -> Plane:
    """Return the plane of any 2-D array-like of numbers."""
    if stores.is_large_store(cells):
        check_shape(tuple(cells.shape))
        areas = ((band, slice(None)) for band in store_bands(cells))
        return pack_bands(cells.shape, (as_numbers(stores.read(cells, a)) for a in areas), wall)
    grid = as_numbers(cells)
    check_shape(grid.shape)
    shape = grid.shape[0], grid.shape[1]
    if grid.size > BAND_CELLS and min(shape) >= 64 and abs(grid.strides[0]) < abs(grid.strides[1]):
        try:  # read in the order of memory, and turn the bits instead of the cells
            return pack(grid.T, wall, workers).transposed()
        except BadCellError as error:
            raise BadCellError(error.index[::-1], error.value) from None
    for _ in watching_for(wall, map(grid.__getitem__, bands(shape))) if wall else ():
        pass
    plane = Plane(shape)
    if grid.size <= BAND_CELLS:
        plane.write(0, road_bytes(grid, wall))
        return plane
    in_place = wall == 0 and grid.dtype.char in "?B" and grid.flags.c_contiguous
    parts = list(bands(shape, _BYTE_BAND_CELLS if in_place else BAND_CELLS))
    threads = workers if grid.nbytes > _THREADED_BYTES else 1
    map_in_threads(lambda band: _write(plane, band.start, grid[band], wall), parts, threads)
    return plane
