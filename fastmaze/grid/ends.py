"""Check the cells that users name, so that no kernel sees a bad index."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from operator import index, lt
from typing import Any, Protocol, SupportsIndex, TypeGuard

import numpy as np
from numpy.typing import NDArray

from fastmaze.grid.plane import Plane
from fastmaze.kernels.support.layout import Words, locate_cells, position_of


class HasArray(Protocol):
    def __array__(self) -> NDArray[Any]: ...


Cell = tuple[int, int]
CellLike = Sequence[SupportsIndex] | HasArray
CellsLike = HasArray | Iterable[SupportsIndex | CellLike | None]  # one cell, or many


_NAMES = {2: "(row, col)", 3: "(layer, row, col)"}
_WALLS = "0 is wall unless you say otherwise, as in Maze(grid, wall=1)"


class EndOnWallError(ValueError):
    """A start, goal or source is on a wall: often a sign that the grid uses 1 for walls."""


def as_cell(cell: Any, name: str) -> Cell:
    """Return `cell` as two Python integers."""
    if cell is None:
        raise ValueError(f"there is no {name}: pass {name}=(row, col), or a Maze that has one")
    try:
        if type(cell) is tuple or not isinstance(cell, Set | Mapping | bytes):
            row, col = cell
            if type(row) is not bool and type(col) is not bool:
                return index(row), index(col)
    except TypeError, ValueError:
        pass
    raise TypeError(f"{name} must be two integers, (row, col), not {cell!r}")


def as_cells(cells: Any, name: str, axes: int = 2) -> NDArray[np.int64]:
    """Return one cell as an array of shape (axes,), or many as (N, axes)."""
    one = _NAMES[axes]
    if isinstance(cells, Set):
        raise TypeError(f"{name} is a set, which has no order: pass a list of {one}")
    try:
        array = np.asarray(cells)
    except ValueError:
        raise ValueError(f"{name} must be cells, {one}, but their lengths differ") from None
    if array.shape in ((0,), (0, axes)):
        return np.empty((0, axes), np.int64)
    if array.ndim not in (1, 2) or array.shape[-1] != axes:
        raise ValueError(f"{name} must be one {one} or shape (N, {axes}), not shape {array.shape}")
    if array.dtype.kind not in "iu":
        raise TypeError(f"{name} must be integers, {one}, not {array.dtype.name}")
    return np.require(array, np.int64, ["C", "A", "W", "E"])


def check_inside(cell: tuple[int, ...], shape: tuple[int, ...], name: str) -> None:
    if min(cell) < 0 or not all(map(lt, cell, shape, strict=True)):
        names = _NAMES[len(shape)]
        ranges = (
            f"{axis} from 0 to {side - 1}"
            for axis, side in zip(names[1:-1].split(", "), shape, strict=True)
        )
        raise ValueError(
            f"{name} {cell} is outside the maze: a cell is {names}, with {' and '.join(ranges)}"
        )


def _as_voxel(cell: Any, name: str) -> tuple[int, ...]:
    with contextlib.suppress(TypeError):
        if (
            len(cell) == 3
            and not isinstance(cell, Set | Mapping | bytes)
            and bool not in map(type, cell)
        ):
            return tuple(map(index, cell))
    raise TypeError(f"{name} must be three integers, (layer, row, col), not {cell!r}")


def cell_inside(cell: Any, shape: tuple[int, ...], name: str) -> Any:
    check_inside(cell := (as_cell if len(shape) == 2 else _as_voxel)(cell, name), shape, name)
    return cell


def check_all_inside(cells: NDArray[np.int64], shape: tuple[int, ...], name: str) -> None:
    if (outside := cells.view(np.uint64) >= np.array(shape, np.uint64)).any():
        check_inside(tuple(cells[outside.any(axis=1).argmax()].tolist()), shape, name)


def _listed(cells: Any) -> Any:
    return list(cells) if isinstance(cells, Set | Iterator) else cells


def as_mask(cells: Any, shape: tuple[int, ...], name: str) -> NDArray[np.bool_] | None:
    """Return `cells` as a boolean mask of the grid, if that is what they are."""
    try:
        mask = np.ma.filled(cells, False) if isinstance(cells, np.ndarray) else np.asarray(cells)
    except ValueError:
        return None
    if mask.dtype.kind != "b":
        if mask.shape == shape and shape[1:] != (2,):
            raise TypeError(f"a mask of {name} must be bool, not {mask.dtype.name}: try mask != 0")
        return None
    if mask.shape != shape:
        raise ValueError(f"a mask of {name} must have the maze's shape, {shape}, not {mask.shape}")
    return mask


def is_plain_cell(cells: Any) -> TypeGuard[Cell]:
    """Say whether cells are just one (row, col), as most are, which needs no array to check it."""
    return type(cells) is tuple and len(cells) == 2 and type(cells[0]) is type(cells[1]) is int


def cells_inside(cells: Any, shape: tuple[int, ...], name: str) -> NDArray[np.int64]:
    """Return one cell, many, or those of a mask in raster order, as (N, 2). `name` is for one."""
    if cells is None:
        raise ValueError(f"{name}s is None: pass one (row, col), many, or a boolean mask")
    if is_plain_cell(cells):
        return np.array([cell_inside(cells, shape, name)], np.int64)
    cells = _listed(cells)
    if (mask := as_mask(cells, shape, f"{name}s")) is not None:
        return np.column_stack(np.unravel_index(np.flatnonzero(mask), shape))
    table = as_cells(cells, f"{name}s", len(shape)).reshape(-1, len(shape))
    check_all_inside(table, shape, name)
    return table


def some_cells(cells: Any, shape: tuple[int, ...], name: str) -> NDArray[np.int64]:
    if not len(table := cells_inside(cells, shape, name)):
        raise ValueError(f"{name}s is empty: pass at least one (row, col), or a mask that has one")
    return table


def locate(plane: Plane, cell: Any, name: str) -> int:
    """Return the position of `cell`, which must be a road cell of the grid."""
    row, col = as_cell(cell, name)
    road, pitch, height, width = plane.grid
    if not (0 <= row < height and 0 <= col < width):
        check_inside((row, col), plane.shape, name)
    position = position_of(row, col, pitch)
    if not road.item(position >> 6) >> (position & 63) & 1:
        raise EndOnWallError(
            f"{name} {(row, col)} is on a wall: {plane.derived.get('walls', _WALLS)}"
        )
    return position


def locate_all(plane: Plane, cells: NDArray[np.int64]) -> Words:
    """Return the positions of (N, 2) cells, with -1 for each that `locate` would refuse."""
    positions = np.empty(len(cells), np.int64)
    locate_cells(plane.words, *plane.shape, cells, positions)
    return positions
